#include "onward/nn/parameters.h"

#include "onward/base/hash.h"
#include "onward/base/parallel.h"
#include "onward/base/random.h"

namespace onward {

const Parameter* Parameters::add(const std::string& name, std::size_t rows, std::size_t cols) {
  Buffer storage = backend_->allocate(rows * cols * sizeof(float));
  const Matrix value{reinterpret_cast<float*>(storage.get()), rows, cols};
  all_.push_back({name, all_.size(), value, std::move(storage)});
  return &all_.back();
}

Linear Parameters::add_linear(const std::string& name, std::size_t inputs, std::size_t outputs) {
  return {add(name + ".weight", inputs, outputs), add(name + ".bias", 1, outputs)};
}

void copy_values(const Parameters& from, const Parameters& to) {
  for (const Parameter& parameter : from) {
    const Matrix rows = to.begin()[parameter.number].value.slice(0, parameter.value.rows);
    to.backend().elements->add(rows, parameter.value, {});
  }
}

void fill_uniform(const Parameter& parameter, float bound, std::uint64_t seed) {
  const std::uint64_t name = hash_of(parameter.name);
  parallel_for(parameter.value.rows, 1024, [&](Part part) {
    for (std::size_t row = part.begin; row < part.end; ++row) {
      Random random{seed, name, row};
      for (float& x : parameter.value.slice(row, 1).values())
        x = static_cast<float>(random.uniform(-bound, bound));
    }
  });
}

}  // namespace onward
