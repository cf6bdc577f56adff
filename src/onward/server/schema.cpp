#include "onward/server/schema.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/server/http.h"
#include "onward/table/text.h"

namespace onward::server {
namespace {

constexpr std::array kTypeNames{"object", "array", "string", "integer", "number", "boolean"};

// Where a value is in the body. It is spelled out only for an error.
struct Path {
  const Path* parent = nullptr;
  std::string_view field{};
  std::size_t index = 0;

  std::string spelled() const {
    if (parent == nullptr) return "the body";
    if (field.empty()) return fmt::format("{}[{}]", parent->spelled(), index);
    return parent->parent == nullptr ? std::string(field) : fmt::format("{}.{}", parent->spelled(), field);
  }
};

}  // namespace

// Reads one value by its schema.
class SchemaReader {
 public:
  SchemaReader(const Schema& schema, simdjson::dom::element value, Path path)
      : schema_(schema), value_(value), path_(path) {}

  Json read() const {
    switch (schema_.type_) {
      case Schema::Type::kObject:
        return object();
      case Schema::Type::kArray:
        return list();
      case Schema::Type::kString:
        return text();
      case Schema::Type::kInteger:
        return whole_number();
      case Schema::Type::kNumber:
        return bounded(as<double>("a number"), "");
      case Schema::Type::kBoolean:
        return as<bool>("true or false");
    }
    return {};
  }

 private:
  [[noreturn]] void refuse_as_not(const char* wanted) const {
    // The value is JSON, so the excerpt's own quotes would make a number look like text.
    const std::string quoted = table::excerpt(simdjson::minify(value_));
    throw InputError("{} must be {}, not {}", path_.spelled(), wanted, quoted.substr(1, quoted.size() - 2));
  }

  template <class T>
  T as(const char* wanted) const {
    T result{};
    if (value_.get(result) != simdjson::SUCCESS) refuse_as_not(wanted);
    return result;
  }

  double bounded(double amount, const char* unit) const {
    if (amount >= schema_.least_ && amount <= schema_.most_) return amount;
    throw InputError("{} must be from {} to {}{}, not {}", path_.spelled(), schema_.least_, schema_.most_,
                     unit, amount);
  }

  Json whole_number() const {
    const auto number = as<double>("a whole number");
    if (number != std::floor(number)) refuse_as_not("a whole number");
    return static_cast<std::int64_t>(bounded(number, ""));
  }

  Json text() const {
    const auto characters = as<std::string_view>("text in double quotes");
    bounded(std::ranges::count_if(characters, [](char byte) { return (byte & 0xc0) != 0x80; }),
            " characters long");
    return characters;
  }

  Json list() const {
    const auto elements = as<simdjson::dom::array>("a list");
    bounded(elements.size(), " entries long");
    Json::array_t result;
    result.reserve(elements.size());
    for (const simdjson::dom::element element : elements)
      result.push_back(SchemaReader(schema_.parts_[0], element, {&path_, {}, result.size()}).read());
    return result;
  }

  Json object() const {
    Json::object_t result;
    result.reserve(schema_.parts_.size());
    for (const auto [name, element] : as<simdjson::dom::object>("an object")) {
      const Schema& field = field_named(name);
      if (!result.emplace(field.name_, SchemaReader(field, element, {&path_, name}).read()).second)
        throw InputError("{} has the field '{}' twice", path_.spelled(), name);
    }
    for (const Schema& field : schema_.parts_) {
      if (field.default_) result.emplace(field.name_, Json(*field.default_));
      if (field.required_ && result.count(field.name_) == 0)
        throw InputError("{} needs the field '{}'", path_.spelled(), field.name_);
    }
    return result;
  }

  // A misspelt filter must not pass for no filter.
  const Schema& field_named(std::string_view name) const {
    const auto field = std::ranges::find(schema_.parts_, name, &Schema::name_);
    if (field != schema_.parts_.end()) return *field;
    std::string known;
    for (const Schema& other : schema_.parts_) known += (known.empty() ? "" : ", ") + other.name_;
    throw InputError("{} has the unknown field {}; its fields are {}", path_.spelled(), table::excerpt(name),
                     known);
  }

  const Schema& schema_;
  simdjson::dom::element value_;
  Path path_;
};

Schema::Schema(const Json& document, const Json& schema) {
  const Json& rules = schema.contains("$ref")
                          ? document.at(Json::json_pointer(schema["$ref"].get<std::string>().substr(1)))
                          : schema;
  type_ = static_cast<Type>(std::ranges::find(kTypeNames, rules.at("type").get<std::string>()) -
                            kTypeNames.begin());
  if (type_ == Type::kArray || type_ == Type::kString) least_ = 0;
  for (const auto& rule : rules.items()) {
    const std::string& keyword = rule.key();
    if (keyword == "minimum" || keyword == "minItems" || keyword == "minLength") {
      least_ = rule.value();
    } else if (keyword == "maximum" || keyword == "maxItems" || keyword == "maxLength") {
      most_ = rule.value();
    } else if (keyword == "default") {
      default_ = std::make_shared<const Json>(rule.value());
    } else if (keyword == "items") {
      parts_.emplace_back(document, rule.value());
    } else if (keyword == "properties") {
      for (const auto& field : rule.value().items())
        parts_.emplace_back(document, field.value()).name_ = field.key();
    } else if (keyword != "type" && keyword != "description" && keyword != "required" &&
               keyword != "additionalProperties") {
      throw std::logic_error("requests cannot be checked for " + keyword);
    }
  }
  for (const std::string name : rules.value("required", Json::array()))
    std::ranges::find(parts_, name, &Schema::name_)->required_ = true;
}

Json Schema::read(const std::string& body) const {
  thread_local simdjson::dom::parser parser;
  // simdjson counts one level more than there are brackets.
  if (parser.capacity() == 0 && parser.allocate(kLargestBody, kDeepestNesting + 1) != simdjson::SUCCESS)
    throw std::bad_alloc();
  simdjson::dom::element root;
  const simdjson::error_code error = parser.parse(body).get(root);
  if (error == simdjson::DEPTH_ERROR)
    throw InputError("the body is nested deeper than the limit of {} levels", kDeepestNesting);
  if (error != simdjson::SUCCESS)
    throw InputError("the body is not JSON: {}", simdjson::error_message(error));
  return SchemaReader(*this, root, {}).read();
}

}  // namespace onward::server
