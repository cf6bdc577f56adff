#pragma once

#include "bindings.h"
#include "gil.h"
#include "onward/base/request_error.h"
#include "onward/queries/engine.h"
#include "onward/queries/options.h"

// Keyword arguments go in, and answers come out, by the descriptions in onward/queries.
namespace onward::python {

void read(const queries::Fields& fields, const nb::dict& keywords);
void assign(const queries::Field& field, nb::handle value);

template <class Query>
Query query_from(const nb::dict& keywords) {
  Query query;
  read(query.fields(), keywords);
  return query;
}

// Returns `work()`. If that blames an option, the option gets its name in Python.
template <class Work>
auto in_python_terms(const queries::Fields& fields, const Work& work) try {
  return work();
} catch (const RequestError& error) {
  const auto field = std::ranges::find(fields, error.option(), &queries::Field::name);
  std::string message = error.what();
  if (field == fields.end() || field->keyword == nullptr) throw;
  if (message.starts_with(error.option() + ' ')) message.replace(0, error.option().size(), field->keyword);
  throw RequestError(error.kind(), "{}", message).about(field->keyword);
}

// A group of options, as a class that takes them as keyword arguments.
template <class Options>
void bind_options(nb::module_& module, const char* name) {
  const auto make = [](Options* self, const nb::kwargs& keywords) {
    Options options;
    read(queries::fields_of(options), keywords);
    new (self) Options(std::move(options));
  };
  nb::class_<Options>(module, name)
      .def("__init__", make, nb::sig("def __init__(self, **options: object) -> None"));
}

// What both kinds of model share.
class Model {
 public:
  Model(std::size_t threads, const std::function<queries::Engine()>& load)
      : threads_(threads), engine_(run(load)) {}

  // As `--json` prints it, but that ranked items are (id, score) pairs.
  nb::typed<nb::dict, nb::str, nb::any> ask(const std::string& query, const nb::kwargs& keywords) const;

 protected:
  template <class Work>
  std::invoke_result_t<Work> run(const Work& work) const {
    return compute(threads_, work);
  }

  std::size_t threads_;
  queries::Engine engine_;
};

}  // namespace onward::python
