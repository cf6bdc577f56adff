#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onward/trips/trips.h"

namespace onward {

// The columns of GPS files that Onward has no use for, so that it can pass them on.
struct OwnColumns {
  std::vector<std::string> names;
  std::vector<Texts> values;  // For each name, by Fix::row.
};

// Evenly spaced places of a file, in the order of its rows, which shows whether it breaks off at some row.
struct FileSample {
  std::string name;
  std::size_t fixes = 0;
  std::size_t may_lose = 0;  // What --max-bad-rows allows.
  std::vector<LonLat> places = {};
};

// Raw GPS: the fixes of each trip, in the order in which they were taken.
struct Traces {
  Texts ids;
  Jagged<Fix> fixes;
  Texts vehicles;  // Empty where it is not known.
  // Traces that were cut from one log share a number, since one vehicle drove them, with or without an id.
  std::vector<Index> sources;
  std::vector<FileSample> files;
  OwnColumns own;

  std::size_t size() const { return fixes.size(); }
  std::string_view id(std::size_t row) const { return text_at(ids, row); }
  std::string_view vehicle(std::size_t row) const { return text_at(vehicles, row); }

  void add(std::string_view id, std::span<const Fix> trace, std::string_view vehicle = "") {
    sources.push_back(size());
    vehicles.add_row(vehicle);
    ids.add_row(id);
    fixes.add_row(trace);
  }
};

}  // namespace onward
