#pragma once

#include <map>
#include <vector>

#include "onward/base/error.h"
#include "onward/geo/geo.h"

namespace onward::server::osrm {

// A refusal with one of OSRM's codes, such as "NoRoute".
class Error : public InputError {
 public:
  template <class... Args>
  Error(const char* code, fmt::format_string<Args...> format, Args&&... args)
      : InputError(format, std::forward<Args>(args)...), code_(code) {}

  const char* code() const { return code_; }

 private:
  const char* code_;
};

// /SERVICE/v1/PROFILE/COORDINATES[.json]?OPTION=VALUE&...
//
// A service takes each option that it knows, and then has the rest refused.
class Url {
 public:
  explicit Url(std::string_view target);

  std::optional<std::string> take(const char* name);
  // The first is the default.
  std::string_view take_choice(const char* name, std::initializer_list<std::string_view> choices);
  bool take_flag(const char* name) { return take_choice(name, {"false", "true"}) == "true"; }
  // A value for each coordinate, which is empty where none is given.
  std::vector<std::string> take_list(const char* name);
  // Positions among the coordinates. By default, all of them.
  std::vector<std::size_t> take_indices(const char* name);
  void refuse_other_options() const;

  std::string service, profile;
  std::vector<LonLat> coordinates;

 private:
  std::map<std::string, std::string, std::less<>> options_;
};

// With the empty ones.
std::vector<std::string> parts_of(std::string_view text, char separator);

// `name` is that of the option.
double number_in(const char* name, std::string_view text, double least, double most = HUGE_VAL);
std::size_t count_in(const char* name, std::string_view text, std::size_t least, std::size_t most);

}  // namespace onward::server::osrm
