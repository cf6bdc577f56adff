#pragma once

#include "onward/trips/gps/raw_fixes.h"
#include "onward/trips/trip_reader.h"

namespace onward {

// The look at GPS once all of it is read. Makes a trace of each drive, puts right what is certain, and
// refuses what is doubtful.
TraceInput audit_traces(RawFixes raw, const TripOptions& options);

}  // namespace onward
