#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/base/hash.h"
#include "onward/trips/gps/trace_counts.h"

namespace onward {

// The fixes that share an id.
struct FixGroup {
  enum class Kind : std::uint8_t {
    kLog,    // Of a vehicle, and so to be cut into trips.
    kRows,   // A trip with a row for each fix, in any order.
    kTrack,  // A trip whose fixes come in order: a line, or a track of GPX.
  };

  std::string id, vehicle;
  Kind kind;
  bool named;       // By the user.
  Index last_part;  // The group that takes its next fix, since an untimed track may fall into parts.
  Index parts = 1;
  bool is_copy = false;
  std::optional<Fix> last = {};

  // What two exports of it have in common.
  std::uint64_t hash() const { return named ? hash_of(id, hash_of(vehicle)) : 0; }
};

// GPS as it was read: in the order of the files, with whatever faults they have.
struct RawFixes {
  std::vector<FixGroup> groups;
  std::vector<Fix> fixes;
  std::vector<Index> owners;  // The group of each fix.
  std::vector<FileSample> files;
  OwnColumns own;
  TraceCounts counts;
};

}  // namespace onward
