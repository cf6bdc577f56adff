#pragma once

#include <nanobind/ndarray.h>

#include "bindings.h"
#include "onward/base/vocabulary.h"

// Hands the engine's vectors to Python without a copy. onward/_results.py makes Arrow columns of them.
namespace onward::python {

// By name. A column is an array of numbers, a pair of offsets and what they point into, or a dict of
// "numbers", with NaN for none, and the NumPy "type" that they stand for.
using Columns = nb::typed<nb::dict, nb::str, nb::any>;

template <class T>
nb::object to_numpy(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T>(kept->data(), shape, owner).cast();
}

template <class T>
nb::object to_column(std::vector<T> values) {
  const std::size_t size = values.size();
  return to_numpy(std::move(values), {size});
}

// Offsets and characters or numbers, which is also Arrow's layout.
template <class T>
nb::object to_column(Jagged<T> rows) {
  return nb::make_tuple(to_column(std::move(rows.offsets)), to_column(std::move(rows.values)));
}

}  // namespace onward::python
