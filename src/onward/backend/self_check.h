#pragma once

#include "onward/backend/backend.h"

namespace onward {

// Runs one small training step on both, and refuses `backend` if its results differ by more than rounding.
void check_against(const Backend& backend, const Backend& reference);

}  // namespace onward
