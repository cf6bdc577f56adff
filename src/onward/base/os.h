#pragma once

#include <cstddef>
#include <optional>
#include <string>

// What only Linux offers, or offers in this way.
namespace onward::os {

// The cores' worth of time that this process's control groups allow it, rounded up, if they limit it.
// `root` is where /proc and /sys are.
std::optional<std::size_t> cpu_quota(const std::string& root = "");

}  // namespace onward::os
