#include "onward/nn/tape.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace onward {

std::span<const float> Var::read() const {
  return tape().downloads_.emplace_back(tape().backend().transfers->download(value()));
}

Destination Var::gradient_term() const {
  if (node_ == nullptr) return {};
  if (node_->gradient) return {node_->gradient, true};
  return node_->gradient = tape().gradient_room(rows(), cols());
}

void Var::add_gradient(FactoredGradient factors) const {
  if (node_->role == Role::kParameter && node_->factored.weights == nullptr) {
    node_->factored = factors;
  } else {
    tape().backend().catalogue->expand(gradient_term(), factors);
  }
}

Tape& Tape::for_queries(const Backend& backend) {
  thread_local std::map<const Backend*, Tape> tapes;
  Tape& tape = tapes.try_emplace(&backend, backend).first->second;
  tape.start(std::nullopt);
  return tape;
}

void Tape::start(std::optional<Random> random) {
  random_ = random;
  steps_.clear();
  spent_.clear();
  downloads_.clear();
  nodes_.clear();
  arena_.reset();
}

Var Tape::add_node(Var::Role role, Matrix value) {
  nodes_.push_back({this, role, value});
  return Var(&nodes_.back());
}

Var Tape::use(const Parameter* parameter) {
  if (parameter == nullptr) return {};
  for (Var::Node& node : nodes_) {
    if (node.role == Var::Role::kParameter && node.parameter == parameter) return Var(&node);
  }
  const Var whole = add_node(Var::Role::kParameter, parameter->value);
  whole.node_->parameter = parameter;
  return whole;
}

Var Tape::lookup(const Parameter* table, std::span<const Index> rows) {
  const Var picked = add_node(Var::Role::kParameterRows, arena_.matrix(rows.size(), table->value.cols));
  picked.node_->parameter = table;
  picked.node_->rows = rows;
  backend_.sparse->gather(picked.value(), rows, {}, table->value);
  return picked;
}

Var Tape::constant(std::span<const float> values, std::size_t cols) {
  const Matrix copy = arena_.matrix(values.size() / cols, cols);
  backend_.transfers->upload(copy, values);
  return add_node(Var::Role::kConstant, copy);
}

// A gradient that has been passed on is still in the cache, which fresh memory is not.
Matrix Tape::gradient_room(std::size_t rows, std::size_t cols) {
  const auto fits = [&](Matrix room) { return room.size() >= rows * cols && room.size() <= 4 * rows * cols; };
  const auto found = std::find_if(spent_.rbegin(), spent_.rend(), fits);
  if (found == spent_.rend() || backend_.placement != Placement::kPacked) return arena_.matrix(rows, cols);
  const Matrix room = found->reshaped(rows, cols);
  spent_.erase(std::next(found).base());
  return room;
}

Gradient& Tape::gradient_of(const Parameter* parameter) {
  for (ParameterGradient& known : gradients_) {
    if (known.parameter == parameter) return known.gradient;
  }
  gradients_.push_back({parameter, {}});
  return gradients_.back().gradient;
}

std::span<const ParameterGradient> Tape::backward() {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (const Matrix d_y = step->first.gradient()) {
      step->second(d_y);
      const auto next = std::next(step);
      if (next == steps_.rend() || next->first.node_ != step->first.node_) spent_.push_back(d_y);
    }
  }
  gradients_.clear();
  for (const Var::Node& node : nodes_) {
    if (node.parameter == nullptr || (!node.gradient && node.factored.weights == nullptr)) continue;
    Gradient& gradient = gradient_of(node.parameter);
    if (node.role == Var::Role::kParameter) {
      gradient.dense = node.gradient;
      gradient.factored = node.factored;
    } else if (gradient.row_values) {
      throw std::logic_error(node.parameter->name + " was looked up twice in one step");
    } else {
      gradient.rows = node.rows;
      gradient.row_values = node.gradient;
    }
  }
  return gradients_;
}

}  // namespace onward
