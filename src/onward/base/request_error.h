#pragma once

#include "onward/base/error.h"

namespace onward {

// An InputError that a program can tell from others. A plain one counts as kBadValue.
class RequestError : public InputError {
 public:
  enum Kind {
    kBadRequest,   // A field is unknown, missing or of the wrong type.
    kBadValue,     // A value is out of range or malformed.
    kNotFound,     // There is no such item, edge or path.
    kUnsupported,  // This model cannot answer it.
  };

  template <class... Args>
  RequestError(Kind kind, fmt::format_string<Args...> format, Args&&... args)
      : InputError(format, std::forward<Args>(args)...), kind_(kind) {}

  RequestError about(std::string option) && {
    option_ = std::move(option);
    return std::move(*this);
  }

  Kind kind() const { return kind_; }
  const char* kind_name() const {
    constexpr const char* kNames[] = {"bad_request", "bad_value", "not_found", "unsupported"};
    return kNames[kind_];
  }
  // The option at fault, or empty if no single one is.
  const std::string& option() const { return option_; }

 private:
  Kind kind_;
  std::string option_;
};

}  // namespace onward
