#include <list>

#include "bindings.h"
#include "gil.h"
#include "onward/base/output_file.h"
#include "onward/cli/main.h"
#include "onward/queries/options.h"
#include "onward/store/model_file.h"
#include "onward/workflow/run.h"

namespace onward::python {
namespace {

void raise_os_error(int number, const char* message) {
  // OSError picks the subclass, such as FileNotFoundError, by the number.
  const nb::object error = nb::handle(PyExc_OSError)(number, lenient_text(message));
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

// A call with an unknown argument, or one of the wrong type, is a TypeError in Python.
void raise_input_error(const RequestError& error) {
  const nb::str message = lenient_text(error.what());
  const nb::object raised = error.kind() == RequestError::kBadRequest
                                ? nb::handle(PyExc_TypeError)(message)
                                : nb::module_::import_("onward").attr("InputError")(message);
  raised.attr("kind") = error.kind_name();
  raised.attr("option") = error.option().empty() ? nb::object(nb::none()) : lenient_text(error.option());
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const PathError& error) {
    raise_os_error(error.error_number(), error.what());
  } catch (const InputError& error) {
    raise_input_error(queries::with_keywords(error));
  } catch (const std::system_error& error) {
    raise_os_error(error.code().value(), error.what());
  }
}

ArrowArrayStream take_stream(nb::handle table) {
  const auto capsule = nb::cast<nb::capsule>(table.attr("__arrow_c_stream__")());
  return std::exchange(*static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream")), {});
}

ArrowArrayStream open_parquet(const std::string& path) {
  ArrowArrayStream stream{};
  with_gil([&] {
    try {
      stream = take_stream(nb::module_::import_("onward._parquet").attr("open_parquet")(Path(path)));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      throw InputError("cannot read {}: {}", path, nb::str(error.value()).c_str());
    }
  });
  return stream;
}

void bind_source(nb::module_& module) {
  const auto from_path = [](table::Source* self, const Path& path) {
    new (self) table::Source(path.string());
  };
  const auto from_table = [](table::Source* self, const std::string& name, nb::handle table) {
    new (self) table::Source(name, [table] {
      ArrowArrayStream stream{};
      with_gil([&] { stream = take_stream(table); });
      return stream;
    });
  };
  nb::class_<table::Source>(module, "Source")
      .def("__init__", from_path)
      .def("__init__", from_table, nb::keep_alive<1, 3>());
}

// The changes are a JSON object.
void make_run(workflow::TrainingRun* self, const std::optional<Path>& output, const std::string& recipe,
              const std::string& changes, const Device& device, const Path& report, bool force) {
  new (self) workflow::TrainingRun{output, recipe, Json::parse(changes), device, report, force};
}

int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<std::string> texts;
  std::vector<char*> pointers;
  texts.reserve(arguments.size());
  pointers.reserve(arguments.size());
  for (const nb::bytes& argument : arguments) pointers.push_back(texts.emplace_back(argument.c_str()).data());
  return compute(0, [&] { return cli::main(static_cast<int>(pointers.size()), pointers.data()); });
}

// Bytes by path, as one set in this order.
void write_files(const nb::dict& contents) {
  std::list<OutputFile> files;
  std::vector<OutputFile*> finished;
  for (const auto [path, content] : contents) {
    const auto bytes = nb::cast<nb::bytes>(content);
    files.emplace_back(nb::cast<Path>(path)).write({bytes.c_str(), bytes.size()});
    finished.push_back(&files.back().finish());
  }
  commit_set(finished);
}

}  // namespace
}  // namespace onward::python

NB_MODULE(_core, module) {
  using namespace onward;
  using namespace onward::python;
  // Objects that a daemon thread or a notebook still holds at exit are no leaks.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  prepare_for_exit();
  table::read_parquet_with(open_parquet);

  module.attr("version") = ONWARD_VERSION;
  module.def("run_command", run_command);
  module.def("write_files", write_files);
  module.def("kind", [](const Path& path) { return ModelReader(path).kind(); });
  module.def("info",
             [](const Path& path) { return compute(0, [&] { return ModelReader(path).summary(); }); });

  bind_source(module);
  bind_queries(module);
  nb::class_<workflow::TrainingRun>(module, "Run")
      .def("__init__", make_run, nb::arg("output").none(), nb::arg("recipe"), nb::arg("changes"),
           nb::arg("device"), nb::arg("report"), nb::arg("force"));
  bind_sessions(module);
  bind_routes(module);
}
