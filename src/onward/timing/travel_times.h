#pragma once

#include <memory>
#include <vector>

#include "onward/table/time_zone.h"
#include "onward/timing/calibration.h"
#include "onward/timing/leg.h"

namespace onward {
class ModelReader;
class ModelWriter;
}  // namespace onward

namespace onward::timing {

struct Learned;

constexpr const char* kNoTimes =
    "the model has no travel times, as it was trained without them; train it on timed fixes, or on trips "
    "with a duration_s";

// How long legs take. Copies share their weights, and threads may share one.
class TravelTimes {
 public:
  explicit TravelTimes(std::shared_ptr<const Network> network, table::TimeZone zone = table::TimeZone());
  static TravelTimes read(ModelReader& file, std::shared_ptr<const Network> network);
  void add_to(ModelWriter& file) const;

  // If not, times are by class and speed limit, and have no spread.
  bool learned() const { return learned_ != nullptr; }
  const table::TimeZone& zone() const { return zone_; }

  // On all threads. Many at once cost much less than each alone. A leg with no edges takes NaN.
  std::vector<Duration> of(std::span<const Leg> legs, Basis basis) const;
  Duration of(const Leg& leg, Basis basis) const { return of({&leg, 1}, basis)[0]; }
  // They add up to the median.
  std::vector<float> edge_seconds(const Leg& leg, Basis basis) const;

  // For training:
  const Learned* weights() const { return learned_.get(); }
  void set_weights(std::shared_ptr<const Learned> learned) { learned_ = std::move(learned); }
  // All that the other has learned, which may be for another version of the map.
  void take_from(const TravelTimes& other);
  // Fits the quantiles to what legs took that were not trained on, those under way apart from the others.
  // Too few legs change nothing.
  void calibrate(Basis basis, std::span<const Leg> legs, std::span<const float> seconds);

 private:
  std::vector<Quantiles> raw_quantiles(std::span<const Leg> legs) const;
  const Calibration& calibration_for(Basis basis, bool under_way) const;

  std::shared_ptr<const Network> network_;
  table::TimeZone zone_;
  std::shared_ptr<const Learned> learned_;
  std::vector<Calibration> calibrations_;  // By basis, and then by whether a leg is under way.
};

// Of a leg, with only the driven parts of its first and last edge.
float metres_of(const Network& network, const Leg& leg);

}  // namespace onward::timing
