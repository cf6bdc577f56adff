#pragma once

#include "onward/trips/trips.h"

namespace onward {

// Writes columns of text or numbers as CSV. The first must be of text.
void write_columns(const std::string& path, const std::vector<TripColumn>& columns);

}  // namespace onward
