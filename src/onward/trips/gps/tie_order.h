#pragma once

#include <string>

#include "onward/trips/gps/raw_fixes.h"

namespace onward {

// Whether the fixes of the same time run newest first in the file that begins at `first_fix` and was read
// last. `given` is the value of --row-order. Refuses a file that leaves it in doubt.
bool ties_run_newest_first(const RawFixes& raw, std::size_t first_fix, const std::string& given);

}  // namespace onward
