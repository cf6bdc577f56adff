#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "onward/base/random.h"
#include "onward/nn/parameters.h"

namespace onward {

class Tape;

// A matrix on a tape, valid until the tape starts again. A default one stands for "none".
class Var {
 public:
  Var() = default;

  explicit operator bool() const { return node_ != nullptr; }
  Tape& tape() const { return *node_->tape; }
  Matrix value() const { return node_ != nullptr ? node_->value : Matrix{}; }
  std::size_t rows() const { return value().rows; }
  std::size_t cols() const { return value().cols; }
  // Its numbers on the host, valid for as long as it is. Waits for the device.
  std::span<const float> read() const;

  // For ops:
  bool is_constant() const { return node_ == nullptr || node_->role == Role::kConstant; }
  Matrix gradient() const { return node_->gradient; }
  // Where the next term of the gradient goes.
  Destination gradient_term() const;
  // Adds a term given as factors. A whole parameter keeps it so, for the optimiser to multiply out.
  void add_gradient(FactoredGradient factors) const;

 private:
  friend class Tape;
  enum class Role { kResult, kConstant, kParameter, kParameterRows };
  struct Node {
    Tape* tape;
    Role role;
    Matrix value, gradient{};
    const Parameter* parameter = nullptr;
    std::span<const Index> rows{};
    FactoredGradient factored{};
  };

  explicit Var(Node* node) : node_(node) {}
  Node* node_ = nullptr;
};

struct ParameterGradient {
  const Parameter* parameter;
  Gradient gradient;
};

// Holds the matrices of one forward pass and, in training, the steps that lead back from its loss.
// The lists and patterns given to ops must stay as they are until the gradients have been used.
class Tape {
 public:
  explicit Tape(const Backend& backend) : backend_(backend), arena_(backend.arena()) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  // The calling thread's own tape, started for a pass with no dropout and no gradients.
  static Tape& for_queries(const Backend& backend);
  // Dropout draws from `random`.
  void start_training(Random random) { start(random); }
  bool training() const { return random_.has_value(); }

  // None for a null parameter.
  Var use(const Parameter* parameter);
  // Rows of a table, whose gradient stays sparse. In training: once a table, and each row at most once.
  Var lookup(const Parameter* table, std::span<const Index> rows);
  Var constant(std::span<const float> values, std::size_t cols = 1);

  // Runs back from the losses on the tape.
  std::span<const ParameterGradient> backward();

  // For ops:
  const Backend& backend() const { return backend_; }
  Arena& arena() { return arena_; }
  std::uint64_t random_bits() { return random_.value().bits(); }
  Var result(std::size_t rows, std::size_t cols) {
    return add_node(Var::Role::kResult, arena_.matrix(rows, cols));
  }
  // Has `step(d_y)` called on the way back, if y then has a gradient. Steps for one y must be given in a row.
  template <class Step>
  void on_backward(Var y, Step step) {
    if (training()) steps_.emplace_back(y, std::move(step));
  }

 private:
  friend class Var;
  Matrix gradient_room(std::size_t rows, std::size_t cols);
  void start(std::optional<Random> random);
  Var add_node(Var::Role role, Matrix value);
  Gradient& gradient_of(const Parameter* parameter);

  const Backend& backend_;
  Arena arena_;
  std::optional<Random> random_;
  std::deque<Var::Node> nodes_;
  std::vector<std::pair<Var, std::function<void(Matrix)>>> steps_;
  std::vector<Matrix> spent_;
  std::vector<HostMatrix> downloads_;
  std::vector<ParameterGradient> gradients_;
};

}  // namespace onward
