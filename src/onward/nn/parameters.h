#pragma once

#include <deque>
#include <string>

#include "onward/backend/backend.h"

namespace onward {

struct Parameter {
  std::string name;
  std::size_t number;  // Its place among the model's parameters.
  OwnedMatrix value;
  const Backend* backend;

  HostMatrix read() const { return backend->transfers->download(value); }
  void edit(const std::function<void(const HostMatrix&)>& change) const { backend->edit(value, change); }
  void fill(float with) const;
};

// y = x weight + bias. The weight has a row for each input.
struct Linear {
  const Parameter* weight = nullptr;
  const Parameter* bias = nullptr;
};

// The named weights of a model, zero at first. They keep their addresses when this is moved.
class Parameters {
 public:
  explicit Parameters(const Backend& backend) : backend_(&backend) {}

  const Parameter* add(const std::string& name, std::size_t rows, std::size_t cols);
  // Adds NAME.weight and NAME.bias.
  Linear add_linear(const std::string& name, std::size_t inputs, std::size_t outputs);

  const Backend& backend() const { return *backend_; }
  std::size_t size() const { return all_.size(); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  const Backend* backend_;
  std::deque<Parameter> all_;
};

// Each of `to` gets the values of its counterpart in `from`, which may have fewer rows and another back end.
void copy_values(const Parameters& from, const Parameters& to);
void copy_values(const Parameter& from, const Parameter& to);

// Draws from U(±bound). The values depend on the seed and the parameter's name alone.
void fill_uniform(const Parameter& parameter, float bound, std::uint64_t seed);

}  // namespace onward
