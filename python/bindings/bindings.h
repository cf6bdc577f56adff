#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <nlohmann/json.hpp>

#include "onward/base/json.h"
#include "onward/table/source.h"

// The module onward._core. The package's Python files give it its names, types and documentation.
namespace onward::python {

namespace nb = nanobind;

using Path = std::filesystem::path;
using SourceList = std::vector<table::Source>;

void bind_queries(nb::module_& module);
void bind_sessions(nb::module_& module);
void bind_routes(nb::module_& module);

// Ids from users' files reach messages, so this takes any bytes.
inline nb::str lenient_text(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object to_python(const Json& json);

}  // namespace onward::python

// A summary becomes a dict, just as a script would read it from --json.
template <>
struct nanobind::detail::type_caster<onward::Json> {
  NB_TYPE_CASTER(onward::Json, const_name("dict[str, typing.Any]"))

  static handle from_cpp(const onward::Json& json, rv_policy, cleanup_list*) noexcept {
    try {
      return onward::python::to_python(json).release();
    } catch (python_error& error) {
      error.restore();
    } catch (...) {
      PyErr_SetString(PyExc_RuntimeError, "a summary could not be converted");
    }
    return {};
  }
};
