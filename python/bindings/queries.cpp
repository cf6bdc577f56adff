#include "queries.h"

#include "onward/queries/schema.h"
#include "onward/queries/sessions.h"
#include "onward/workflow/run.h"

namespace onward::python {
namespace {

constexpr queries::Terms kTerms = queries::Terms::kPython;

Json text_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* characters = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (characters == nullptr) throw nb::python_error();
  return std::string_view(characters, size);
}

// What JSON has no type for becomes text, for the field to refuse.
Json to_json(nb::handle value) {
  if (value.is_none()) return nullptr;
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::str>(value)) return text_of(value);
  if (std::uint64_t whole = 0; PyIndex_Check(value.ptr()) != 0 && nb::try_cast(value, whole)) return whole;
  if (double number = 0; nb::try_cast(value, number)) return number;
  Json all = Json::array();
  if (nb::isinstance<nb::list>(value)) {
    for (const nb::handle element : value) all.push_back(to_json(element));
  } else if (nb::isinstance<nb::dict>(value)) {
    all = Json::object();
    for (const auto [key, member] : nb::borrow<nb::dict>(value)) all[nb::str(key).c_str()] = to_json(member);
  } else {
    all = text_of(nb::repr(value));
  }
  return all;
}

// Python's rules for ids, such as 7.0 for "7", are in _options.py. Most ids are text already.
Json to_json(nb::handle value, const queries::Field& field) {
  const auto by_rule = [](const char* rule, nb::handle given) {
    return to_json(nb::module_::import_("onward._options").attr(rule)(given));
  };
  const auto is_text = [](nb::handle given) { return nb::isinstance<nb::str>(given); };
  if (value.is_none()) return nullptr;
  if (field.is<bool>()) return static_cast<bool>(nb::bool_(value));
  if (field.is<std::string>()) return is_text(value) ? text_of(value) : by_rule("as_id", value);
  if (!field.is<queries::Ids>()) return to_json(value);
  if (field.is_one_at_a_time && (is_text(value) || nb::isinstance<nb::int_>(value)))
    return by_rule("as_ids", nb::make_tuple(value));
  bool is_ready = nb::isinstance<nb::list>(value);
  for (const nb::handle id : is_ready ? nb::borrow<nb::list>(value) : nb::list())
    is_ready = is_ready && is_text(id);
  return is_ready ? to_json(value) : by_rule("as_ids", value);
}

nb::list to_list(const queries::Ids& ids) {
  nb::list list;
  for (const std::string& id : ids) list.append(lenient_text(id));
  return list;
}

}  // namespace

void read(const queries::Fields& fields, const nb::dict& keywords) {
  Json::object_t object;
  object.reserve(keywords.size());
  for (const auto [key, value] : keywords) {
    std::string name = nb::borrow<nb::str>(key).c_str();
    const queries::Field& field = queries::field_named(fields, name, kTerms);
    object.emplace_back(std::move(name), to_json(value, field));
  }
  queries::read(fields, std::move(object), kTerms);
}

void assign(const queries::Field& field, nb::handle value) {
  if (!value.is_none()) queries::assign(field, to_json(value, field), kTerms);
}

nb::object to_python(const Json& json) {
  if (json.is_string()) return lenient_text(json.get_ref<const std::string&>());
  if (json.is_boolean()) return nb::bool_(json.get<bool>());
  if (json.is_number_unsigned()) return nb::int_(json.get<std::uint64_t>());
  if (json.is_number_integer()) return nb::int_(json.get<std::int64_t>());
  if (json.is_number() && std::isfinite(json.get<double>())) return nb::float_(json.get<double>());
  if (json.is_array()) {
    nb::list list;
    for (const Json& element : json) list.append(to_python(element));
    return list;
  }
  if (!json.is_object()) return nb::none();
  nb::dict dict;
  for (const auto& [key, member] : json.get_ref<const Json::object_t&>())
    dict[lenient_text(key)] = to_python(member);
  return dict;
}

nb::typed<nb::dict, nb::str, nb::any> Model::ask(const std::string& query, const nb::kwargs& keywords) const {
  const std::unique_ptr<queries::Request> request = queries::query_named(query).make();
  read(request->fields(), keywords);
  queries::Answer answer = run([&] {
    queries::Answer found = in_python_terms(request->fields(), [&] { return request->answer(engine_); });
    if (found.ranking) workflow::pass_notes(notes(), found.ranking->unmatched.notes());
    return found;
  });
  if (!answer.ranking) return nb::borrow<nb::dict>(to_python(engine_.to_json(std::move(answer))));

  const sessions::Recommendation& ranking = *answer.ranking;
  nb::list items;
  for (const auto& [item, score] : ranking.items)
    items.append(nb::make_tuple(lenient_text(engine_.recommender().items().ids[item]), score));
  nb::dict result;
  result["items"] = items;
  result["unknown"] = to_list(ranking.unknown);
  result["fallback"] = ranking.fallback;
  if (!ranking.unmatched.ids.empty()) result["unknown_filter_ids"] = to_list(ranking.unmatched.ids);
  if (!ranking.unmatched.categories.empty())
    result["unknown_categories"] = to_list(ranking.unmatched.categories);
  if (!ranking.unmatched.event_types.empty())
    result["unknown_event_types"] = to_list(ranking.unmatched.event_types);
  return result;
}

void bind_queries(nb::module_& module) {
  bind_options<Device>(module, "Device");
  nb::class_<Model>(module, "Model")
      .def("ask", &Model::ask,
           nb::sig("def ask(self, query: str, /, **fields: object) -> dict[str, typing.Any]"));
  module.def("describe_all", queries::describe_all);
  module.def("with_keywords", [](const std::string& message) { return queries::with_keywords(message); });
  // Zero is the default number.
  const auto thread_limit = [](nb::handle given) {
    std::optional<std::size_t> threads;
    assign(queries::thread_field(threads), given);
    return threads.value_or(0);
  };
  module.def("thread_limit", thread_limit, nb::arg("threads").none());
  module.def("item_count", [](nb::handle given) {
    std::size_t k = queries::Recommend().k;
    assign(queries::item_count(k), given);
    return k;
  });
}

}  // namespace onward::python
