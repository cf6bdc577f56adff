#pragma once

#include "onward/match/open_trips.h"
#include "onward/routes/planning/planner.h"

namespace onward::routes {

// Journeys to plan, as columns.
struct Journeys {
  Texts ids;
  std::vector<Journey> journeys;
  std::vector<std::string_view> faults;  // Why one has no places, or else empty.

  void add(std::string_view id, Journey journey, std::string_view fault = "") {
    ids.add_row(id);
    journeys.push_back(std::move(journey));
    faults.push_back(fault);
  }
  // From each row's first edge to its last.
  void add(const Network& network, const Trips& trips);
};

// From the first fix to the last.
Journey journey_of(std::span<const Fix> trace, std::string_view vehicle);

struct JourneyInput {
  Journeys journeys;
  TripInput read;  // What became of the rows. It has no trips.
};

// Reads tables of pairs, matched trips and raw GPS alike. No GPS is matched: only its ends count.
JourneyInput read_journeys(const Model& model, const table::Sources& sources, TripOptions options = {});

struct NamedPlaces {
  Texts ids;
  std::vector<Place> places;
  table::BadRows bad_rows;
};

// Reads a table with lon and lat, points as geometry, or edge_id. A row with no id is named by its line.
NamedPlaces read_places(const Network& network, const table::Source& source);

}  // namespace onward::routes
