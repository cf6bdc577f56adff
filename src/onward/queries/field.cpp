#include "onward/queries/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/request_error.h"
#include "onward/table/text.h"

namespace onward::queries {
namespace {

// The value is JSON, so the excerpt's own quotes would make a number look like text.
std::string shown(const Json& value) {
  const std::string quoted = table::excerpt(value.dump(-1, ' ', false, Json::error_handler_t::replace));
  return quoted.substr(1, quoted.size() - 2);
}

// Puts one value into a member of any type.
class Assignment {
 public:
  Assignment(const Field& field, const Json& value, Terms terms)
      : field_(field), value_(value), terms_(terms) {}

  void operator()(bool* member) const {
    expect(value_.is_boolean(), "true or false");
    *member = value_;
  }

  void operator()(double* member) const {
    expect(value_.is_number(), "a number");
    bound(value_);
    *member = value_;
  }

  void operator()(std::size_t* member) const {
    expect(value_.is_number() && value_ == std::floor(value_.get<double>()), "a whole number");
    bound(value_);
    expect(value_.is_number_integer() || value_ < 0x1p64, "a whole number of 64 bits");
    *member = value_;
  }

  void operator()(std::string* member) const {
    expect(value_.is_string(), "text in double quotes");
    *member = value_;
    bound(std::ranges::count_if(*member, [](char byte) { return (byte & 0xc0) != 0x80; }),
          " characters long");
    if (const auto choices = words_of(field_.choices);
        !choices.empty() && std::ranges::count(choices, *member) == 0)
      refuse(RequestError::kBadValue,
             fmt::format(" must be one of {}, not {}", fmt::join(choices, ", "), shown(value_)));
    try {
      if (field_.check != nullptr) field_.check(*member);
    } catch (const InputError& error) {
      refuse(RequestError::kBadValue, fmt::format(": {}", error.what()));
    }
  }

  void operator()(Ids* member) const {
    expect_list();
    member->clear();
    member->reserve(value_.size());
    for (const Json& id : value_) {
      if (field_.is_of_times && (id.is_number() || id.is_null())) {
        member->push_back(id.dump());
        continue;
      }
      if (!id.is_string()) {
        refuse(RequestError::kBadRequest,
               fmt::format("[{}] must be text in double quotes, not {}", member->size(), shown(id)));
      }
      member->push_back(id);
    }
  }

  void operator()(const Records& list) const {
    expect_list();
    for (std::size_t i = 0; i < value_.size(); ++i) {
      try {
        read(list.at(i), value_[i], terms_);
      } catch (const RequestError& error) {
        refuse(error.kind(), fmt::format("[{}]: {}", i, error.what()));
      }
    }
  }

  template <class T>
  void operator()(std::optional<T>* member) const {
    (*this)(&member->emplace());
  }

 private:
  [[noreturn]] void refuse(RequestError::Kind kind, const std::string& cause) const {
    throw RequestError(kind, "{}{}", field_.name_in(terms_), cause).about(field_.name_in(terms_));
  }

  void expect(bool is_so, const char* wanted) const {
    if (!is_so) refuse(RequestError::kBadRequest, fmt::format(" must be {}, not {}", wanted, shown(value_)));
  }

  void expect_list() const {
    expect(value_.is_array(), "a list");
    bound(value_.size(), " entries long");
  }

  void bound(double amount, const char* unit = "") const {
    if (amount >= field_.least && amount <= field_.most) return;
    const std::string range = field_.most == Field::kUnlimited
                                  ? fmt::format("at least {}", field_.least)
                                  : fmt::format("from {} to {}", field_.least, field_.most);
    refuse(RequestError::kBadValue, fmt::format(" must be {}{}, not {}", range, unit, amount));
  }

  const Field& field_;
  const Json& value_;
  Terms terms_;
};

Json values_of(const Fields& fields) {
  Json object = Json::object();
  for (const Field& field : fields) object[field.name] = value_of(field);
  return object;
}

struct Value {
  Json operator()(const std::string* text) const { return text->empty() ? Json() : Json(*text); }
  Json operator()(const double* number) const { return std::isnan(*number) ? Json() : Json(*number); }
  Json operator()(const Records& list) const {
    Json all = Json::array();
    for (std::size_t i = 0; i < list.size; ++i) all.push_back(values_of(list.at(i)));
    return all;
  }
  template <class T>
  Json operator()(const std::optional<T>* member) const {
    return *member ? Json(**member) : Json();
  }
  template <class T>
  Json operator()(const T* member) const {
    return *member;
  }
};

}  // namespace

std::string Field::name_in(Terms terms) const {
  if (terms != Terms::kCommandLine) return terms == Terms::kPython && keyword != nullptr ? keyword : name;
  if (flag != nullptr) return std::string(flag).substr(std::string_view(flag).find(',') + 1);
  std::string dashed = name;
  std::ranges::replace(dashed, '_', '-');
  return (dashed.size() == 1 ? "-" : "--") + dashed;
}

Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) words.emplace_back(table::take_until(text, ' '));
  return words;
}

const Field& field_named(const Fields& fields, std::string_view name, Terms terms) {
  for (const Field& field : fields) {
    if (name == (terms == Terms::kPython && field.keyword != nullptr ? field.keyword : field.name))
      return field;
  }
  std::string known;
  for (const Field& other : fields) known += (known.empty() ? "" : ", ") + other.name_in(terms);
  throw RequestError(RequestError::kBadRequest, "unknown {0} {1}; the {0}s are {2}",
                     terms == Terms::kJson ? "field" : "option", table::excerpt(name), known)
      .about(std::string(name));
}

void assign(const Field& field, const Json& value, Terms terms) {
  std::visit(Assignment(field, value, terms), field.target);
}

void read(const Fields& fields, const Json& object, Terms terms) {
  if (!object.is_object())
    throw RequestError(RequestError::kBadRequest, "expected an object, not {}", shown(object));
  std::vector<const Json*> given(fields.size());
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (std::exchange(given[&field_named(fields, name, terms) - fields.data()], &value) != nullptr)
      throw RequestError(RequestError::kBadRequest, "the request has the field '{}' twice", name).about(name);
  }
  const auto is_given = [&](std::size_t i) { return given[i] != nullptr && !given[i]->is_null(); };
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto name = [&] { return fields[i].name_in(terms); };
    if (!is_given(i)) {
      if (!fields[i].is_required) continue;
      throw RequestError(RequestError::kBadRequest, "the request needs the field '{}'", name()).about(name());
    }
    assign(fields[i], *given[i], terms);
    for (const std::string& rival : words_of(fields[i].rivals)) {
      if (const std::size_t other = &field_named(fields, rival, Terms::kJson) - fields.data();
          is_given(other)) {
        throw RequestError(RequestError::kBadValue, "give only one of {} and {}",
                           fields[other].name_in(terms), name())
            .about(name());
      }
    }
  }
}

Json value_of(const Field& field) { return std::visit(Value(), field.target); }

void check(const Fields& fields) { read(fields, values_of(fields)); }

}  // namespace onward::queries
