#include "onward/queries/schema.h"

#include <nlohmann/json.hpp>

#include "onward/queries/options.h"

namespace onward::queries {
namespace {

Json empty_object() {
  return {{"type", "object"},
          {"required", Json::array()},
          {"additionalProperties", false},
          {"properties", Json::object()}};
}

Json bounded(const Field& field, const char* type, const char* least, const char* most) {
  const auto number = [](double bound) {
    return bound == std::floor(bound) ? Json(std::llround(bound)) : Json(bound);
  };
  Json schema{{"type", type}, {least, number(field.least)}};
  if (field.most != Field::kUnlimited) {
    schema[most] = number(field.most);
  } else if (field.is<std::size_t>()) {
    schema[most] = std::numeric_limits<std::size_t>::max();
  }
  return schema;
}

Json type_of(const Field& field) {
  if (field.is<bool>()) return {{"type", "boolean"}};
  if (field.is<std::size_t>()) return bounded(field, "integer", "minimum", "maximum");
  if (field.is<double>()) return bounded(field, "number", "minimum", "maximum");
  if (field.is<std::string>()) return bounded(field, "string", "minLength", "maxLength");
  Json list = bounded(field, "array", "minItems", "maxItems");
  list["items"] =
      field.is<Ids>() ? Json{{"type", "string"}} : schema_of(std::get<Records>(field.target).at(0));
  if (field.is_of_times) list["items"]["type"] = Json::array({"string", "number", "null"});
  return list;
}

Json type_of(std::string_view type, const Keys& keys) {
  if (type.ends_with("[]"))
    return {{"type", "array"}, {"items", type_of(type.substr(0, type.size() - 2), keys)}};
  if (type.ends_with('?')) return {{"type", Json::array({type.substr(0, type.size() - 1), "null"})}};
  return keys.empty() ? Json{{"type", type}} : schema_of(keys);
}

}  // namespace

Json schema_of(const Fields& fields) {
  Json object = empty_object();
  for (const Field& field : fields) {
    Json schema = type_of(field);
    if (*field.choices != 0) schema["enum"] = words_of(field.choices);
    if (field.is_required) {
      object["required"].push_back(field.name);
    } else {
      schema["type"] = Json::array({schema["type"], "null"});
      if (schema.contains("enum")) schema["enum"].push_back(nullptr);
      if (const Json value = value_of(field); !value.empty()) schema["default"] = value;
    }
    schema["description"] = field.help;
    schema["x-flag"] = field.name_in(Terms::kCommandLine);
    schema["x-keyword"] = field.name_in(Terms::kPython);
    object["properties"][field.name] = std::move(schema);
  }
  return object;
}

Json schema_of(const Keys& keys) {
  Json object = empty_object();
  for (const Key& key : keys) {
    const std::string name(key.name.substr(0, key.name.find('?')));
    if (name == key.name) object["required"].push_back(name);
    Json& schema = object["properties"][name] = type_of(key.type, key.keys);
    if (!key.help.empty()) schema["description"] = key.help;
  }
  return object;
}

Json describe_all() {
  Json all;
  for (const Query& query : all_queries()) {
    all["queries"][query.name] = {{"kind", query.kind},
                                  {"summary", query.summary},
                                  {"request", schema_of(query.make()->fields())},
                                  {"answer", schema_of(query.answer)}};
  }
  for_each_group([&](const char* name, const Fields& fields) { all["options"][name] = schema_of(fields); });
  return all;
}

}  // namespace onward::queries
