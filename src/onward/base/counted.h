#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace onward {

// "1 trip" or "2 trips", for a message.
inline std::string counted(std::size_t count, std::string_view noun) {
  return (std::to_string(count) + ' ')
      .append(noun)
      .append(count == 1            ? ""
              : noun.ends_with('x') ? "es"
                                    : "s");
}

}  // namespace onward
