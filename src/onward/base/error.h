#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace onward {

// A mistake that the user can mend. The message names the cause and, where there is one, the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A path that the user gave cannot be opened or created.
class PathError : public InputError {
 public:
  PathError(const char* verb, const std::string& path, int error_number)
      : InputError("cannot {} {}: {}", verb, path, std::generic_category().message(error_number)),
        error_number_(error_number) {}

  int error_number() const { return error_number_; }

 private:
  int error_number_;
};

}  // namespace onward
