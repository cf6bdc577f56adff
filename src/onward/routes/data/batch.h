#pragma once

#include <vector>

#include "onward/base/parallel.h"
#include "onward/routes/data/features.h"
#include "onward/routes/data/table_rows.h"
#include "onward/routes/model/settings.h"

namespace onward::routes {

// The distinct rows of a table that a batch uses. A slot is a place in that list.
class Slots {
 public:
  Index slot_of(Index row);
  const std::vector<Index>& rows() const { return rows_; }
  void clear();

 private:
  // A small hash table, so that a batch costs the same on any network.
  std::size_t find(Index row) const;

  std::vector<Index> rows_, table_ = std::vector<Index>(64, kNoEdge);
};

// Trips one after another, with no padding. A step is an edge of a trip, and a choice is a legal turn from
// it.
struct Batch {
  Slots edges, destinations;
  Slots outputs;  // The edges turned onto, or for LPIRNN the turns.

  Jagged<Index> trips;              // The edge's slot for each step.
  Jagged<Index> trip_destinations;  // One slot, or none.
  std::vector<float> destination_places;

  Jagged<Index> choices;  // For each step, slots of outputs.
  std::vector<Index> chosen;

  // For guided models and LPIRNN, which have a row for each choice.
  Jagged<Index> choice_rows;
  std::vector<Index> choice_steps;
  std::vector<float> step_features, choice_features;

  // The steps from which to predict a destination's zone, and that zone.
  std::vector<Index> blind_steps, zones;

  std::vector<Index> zeros;  // One for each step, for ops that pick the first of something.

  std::size_t steps() const { return trips.values.size(); }
};

// A trip, or its first part, as a model is shown it.
struct Example {
  Route steps;
  Index destination = kNoEdge;
  Guidance guidance{};   // Of all the steps, if the model is steered and there is a destination.
  Index next = kNoEdge;  // The edge after the last step, if it is known.
  bool counted = false;  // The turn counts include this trip.
  bool hide_id = false;  // Of the destination.
  Index zone = kNoEdge;  // To be learned.
};

// Fills a Batch, reusing its memory from one to the next.
class BatchBuilder {
 public:
  BatchBuilder(const Settings& settings, const TurnCounts& turn_counts, const Features& features,
               const TableRows& rows)
      : settings_(&settings), turn_counts_(&turn_counts), features_(&features), rows_(&rows) {}

  void start();
  // There must be a step, and the turns must be legal.
  void add(Example example);
  const Batch& batch() const { return batch_; }

 private:
  void add_choices(Index edge, Index next);

  const Settings* settings_;
  const TurnCounts* turn_counts_;
  const Features* features_;
  const TableRows* rows_;
  Batch batch_;
};

// Cuts trips into runs that each make a batch for a query, so that long trips take no more memory than short.
std::vector<Part> query_batches(const Jagged<Index>& trips, std::size_t batch_factor);

}  // namespace onward::routes
