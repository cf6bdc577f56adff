#pragma once

#include <gmock/gmock.h>

#include <string>

#include "onward/base/error.h"

namespace onward {

// Matches a function that throws an InputError whose message holds `cause`.
inline auto Refuses(const std::string& cause) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(cause));
}

}  // namespace onward
