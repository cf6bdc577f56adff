#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "onward/base/json.h"

// Each option is described once, as a Field. The command line, Python, HTTP and the manual follow from that.
namespace onward::queries {

using Ids = std::vector<std::string>;

struct Field;
using Fields = std::vector<Field>;

// Whose names for the options count. C++ has those of JSON.
enum class Terms { kJson, kPython, kCommandLine };

// A list of structs that have fields of their own, such as GPS fixes.
struct Records {
  std::size_t size;
  std::function<Fields(std::size_t)> at;  // Lengthens the list if it must.
};

// Points to the member that it describes, whose first value is the default.
struct Field {
  using Target = std::variant<bool*, std::size_t*, std::optional<std::size_t>*, double*,
                              std::optional<double>*, std::string*, Ids*, std::optional<Ids>*, Records>;
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();

  // Of a number, or of the length of a text or list.
  Field& range(double from, double to = kUnlimited) { return set(least, from).set(most, to); }
  Field& required() { return set(is_required, true); }
  // These two take words with spaces between them.
  Field& one_of(const char* words) { return set(choices, words); }
  Field& not_with(const char* names) { return set(rivals, names); }
  // A function that throws an InputError for a malformed text.
  Field& checked_by(void (*function)(const std::string&)) { return set(check, function); }
  // For a list that is mostly one value. Its flag takes only the next word, and Python may give it bare.
  Field& one_at_a_time() { return set(is_one_at_a_time, true); }
  // For a list of times, which JSON may also give as numbers, and as null where one is not known.
  Field& of_times() { return set(is_of_times, true); }
  // If not --its-name. One with no dash, such as ITEM, is positional.
  Field& on_command_line(const char* spelling) { return set(flag, spelling); }
  Field& in_python(const char* spelling) { return set(keyword, spelling); }

  std::string name_in(Terms terms) const;

  // Whether the member is a T, or an optional one.
  template <class T>
  bool is() const {
    return std::visit(
        []<class P>(const P&) { return std::is_same_v<P, T*> || std::is_same_v<P, std::optional<T>*>; },
        target);
  }

  const char* name;
  Target target;
  const char* help;
  double least = 0, most = kUnlimited;
  bool is_required = false, is_one_at_a_time = false, is_of_times = false;
  const char *choices = "", *rivals = "", *flag = nullptr, *keyword = nullptr;
  void (*check)(const std::string&) = nullptr;

 private:
  template <class T>
  Field& set(T& member, T value) {
    member = value;
    return *this;
  }
};

template <class T>
Records records(std::vector<T>& list, Fields (*describe)(T&)) {
  return {list.size(), [&list, describe](std::size_t i) {
            if (i >= list.size()) list.resize(i + 1);
            return describe(list[i]);
          }};
}

Fields operator+(Fields first, const Fields& second);

std::vector<std::string> words_of(std::string_view text);

// Refuses a name that none has: a misspelt filter must not pass for no filter.
const Field& field_named(const Fields& fields, std::string_view name, Terms terms);

// These check what they set, and throw a RequestError that names the field in the caller's terms.
void assign(const Field& field, const Json& value, Terms terms);
// Sets the fields that an object names. A null is as good as a field that is left out.
void read(const Fields& fields, const Json& object, Terms terms = Terms::kJson);

// Null if it is not set.
Json value_of(const Field& field);
// Holds members that a C++ program has set to the same rules.
void check(const Fields& fields);

}  // namespace onward::queries
