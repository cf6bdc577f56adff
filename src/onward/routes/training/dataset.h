#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "onward/routes/data/grid.h"
#include "onward/routes/guidance/cost_to_go.h"
#include "onward/routes/model/settings.h"
#include "onward/routes/training/inheritance.h"
#include "onward/train/monitor.h"

namespace onward::routes {

// Trips parted for training and validation, and what follows from that alone.
struct HoldOut {
  std::vector<Index> held_out;  // The rows that are for validation.
  Trips training, validation;
  std::vector<std::uint32_t> turn_counts;                         // Of the training trips, and any earlier.
  Jagged<PackedCost> training_guidance{}, validation_guidance{};  // No rows until settings need them.
};

// Trips on their network, ready for any number of calls of fit(). Threads may share one.
class Dataset {
 public:
  const std::shared_ptr<const Network>& network() const { return network_; }
  const Trips& trips() const { return trips_; }
  const std::optional<Grid>& grid() const { return grid_; }
  // From the model that training goes on from, if any.
  const std::optional<Inheritance>& inheritance() const { return inheritance_; }

  // Holds out the newest `validation_share` of the trips or, if most have no time, some that `seed` picks. It
  // has guidance if the settings need it. The last one is kept, so settings that hold out the same trips
  // share it, and its guidance is made once.
  std::shared_ptr<const HoldOut> split(const Settings& settings, Monitor& monitor) const;

 private:
  friend Dataset prepare(std::shared_ptr<const Network> network, Trips trips, std::optional<Grid> grid,
                         std::shared_ptr<const Model> previous);
  Dataset() = default;

  struct Cache {
    std::mutex mutex;
    std::shared_ptr<HoldOut> split;
  };

  std::shared_ptr<const Network> network_;
  Trips trips_;
  std::optional<Grid> grid_;
  std::optional<Inheritance> inheritance_;
  std::unique_ptr<Cache> cache_ = std::make_unique<Cache>();
};

// The trips must be legal and have two edges or more, as open_trips() leaves them. `grid` is the one that the
// network was made from, if any. With a `previous` model, training goes on from that one.
Dataset prepare(std::shared_ptr<const Network> network, Trips trips, std::optional<Grid> grid = {},
                std::shared_ptr<const Model> previous = {});

// The pieces of a trip count as one.
std::size_t count_whole(const Trips& trips);

// Whether most of them have a start time.
bool is_timed(const Trips& trips);

}  // namespace onward::routes
