#include "onward/nn/parameters.h"

#include <algorithm>

#include "onward/base/hash.h"
#include "onward/base/parallel.h"
#include "onward/base/random.h"

namespace onward {

void Parameter::fill(float with) const {
  edit([&](const HostMatrix& values) { std::ranges::fill(values, with); });
}

const Parameter* Parameters::add(const std::string& name, std::size_t rows, std::size_t cols) {
  all_.push_back({name, all_.size(), backend_->matrix(rows, cols), backend_});
  return &all_.back();
}

Linear Parameters::add_linear(const std::string& name, std::size_t inputs, std::size_t outputs) {
  return {add(name + ".weight", inputs, outputs), add(name + ".bias", 1, outputs)};
}

void copy_values(const Parameter& from, const Parameter& to) {
  const Matrix rows = to.value.slice(0, from.value.rows);
  if (from.backend->allocate == to.backend->allocate) {
    to.backend->elements->add(rows, from.value, {});
  } else {
    to.backend->transfers->upload(rows, from.read());
  }
}

void copy_values(const Parameters& from, const Parameters& to) {
  for (const Parameter& parameter : from) copy_values(parameter, to.begin()[parameter.number]);
}

void fill_uniform(const Parameter& parameter, float bound, std::uint64_t seed) {
  const std::uint64_t name = hash_of(parameter.name);
  parameter.edit([&](const HostMatrix& values) {
    parallel_for(parameter.value.rows, 1024, [&](Part part) {
      for (std::size_t row = part.begin; row < part.end; ++row) {
        Random random{seed, name, row};
        for (float& x : values.row(row)) x = static_cast<float>(random.uniform(-bound, bound));
      }
    });
  });
}

}  // namespace onward
