#include "onward/timing/travel_times.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/parallel.h"
#include "onward/store/model_file.h"
#include "onward/timing/learned.h"
#include "onward/timing/nominal.h"

namespace onward::timing {
namespace {

constexpr std::size_t kLegsInBatch = 512, kCalibrations = 6;
// The few trips of one night must not undo a calibration that many gave.
constexpr float kLeastToReplace = 200;

std::size_t place_of(Basis basis, bool under_way) {
  return 2 * static_cast<std::size_t>(basis) + (under_way ? 1 : 0);
}

float total(const std::vector<float>& seconds) {
  return std::accumulate(seconds.begin(), seconds.end(), 0.0);
}

bool goes_nowhere(const Network& network, const Leg& leg) {
  return leg.edges.size() <= 2 && metres_of(network, leg) < 0.25f;
}

Batch batch_of(const Network& network, const table::TimeZone& zone, const Learned& learned,
               std::span<const Leg> legs) {
  BatchBuilder builder(network, zone, learned.traits, false);
  for (Leg leg : legs) {
    if (!learned.knows_under_way) leg.under_way = leg.drives_on = false;
    if (!leg.edges.empty()) builder.add(leg);
  }
  return builder.finish();
}

}  // namespace

float metres_of(const Network& network, const Leg& leg) {
  double metres = 0;
  for (std::size_t i = 0; i < leg.edges.size(); ++i)
    metres += driven_share(network, leg, i) * network.length(leg.edges[i]);
  return metres;
}

TravelTimes::TravelTimes(std::shared_ptr<const Network> network, table::TimeZone zone)
    : network_(std::move(network)), zone_(std::move(zone)), calibrations_(kCalibrations) {}

TravelTimes TravelTimes::read(ModelReader& file, std::shared_ptr<const Network> network) {
  if (!file.has_tensor("time.traits")) return TravelTimes(std::move(network));
  std::vector<Trait> traits;
  std::vector<std::uint32_t> trips;
  std::vector<Calibration> calibrations;
  file.read("time.traits", traits);
  file.read("time.trips", trips);
  file.read("time.calibrations", calibrations);
  if (traits.size() != trips.size())
    file.refuse_as_damaged("the parts of its travel times do not fit together");
  calibrations.resize(kCalibrations);
  const Json description = file.description("travel_time");
  auto learned = std::make_shared<Learned>(KnownTraits(std::move(traits), std::move(trips)),
                                           description.at("under_way").get<bool>());
  file.read(learned->network.parameters());
  TravelTimes times(std::move(network), table::TimeZone(description.at("time_zone").get<std::string>()));
  times.learned_ = std::move(learned);
  times.calibrations_ = std::move(calibrations);
  return times;
}

void TravelTimes::add_to(ModelWriter& file) const {
  if (!learned_) return;
  file.describe("travel_time", {{"time_zone", zone_.name()}, {"under_way", learned_->knows_under_way}});
  file.add("time.traits", learned_->traits.traits());
  file.add("time.trips", learned_->traits.trips());
  file.add("time.calibrations", calibrations_);
  file.add(learned_->network.parameters());
}

std::vector<Quantiles> TravelTimes::raw_quantiles(std::span<const Leg> legs) const {
  std::vector<Quantiles> raw(legs.size());
  parallel_batches(legs.size(), kLegsInBatch, [&](Part part) {
    const ThreadLimit alone(1);
    const Batch batch = batch_of(*network_, zone_, *learned_, legs.subspan(part.begin, part.size()));
    if (batch.legs.empty()) return;
    Tape& tape = Tape::for_queries(learned_->network.parameters().backend());
    const std::span quantiles = learned_->network.quantiles(tape, batch).read();
    for (std::size_t i = part.begin, row = 0; i < part.end; ++i) {
      if (!legs[i].edges.empty())
        std::copy_n(&quantiles[row++ * raw[i].size()], raw[i].size(), raw[i].begin());
    }
  });
  return raw;
}

// Where too few trips gave one, the most alike stands in.
const Calibration& TravelTimes::calibration_for(Basis basis, bool under_way) const {
  const Basis alike = std::min(basis, Basis::kPlan);
  for (const std::size_t place : {place_of(basis, under_way), place_of(basis, false),
                                  place_of(alike, under_way), place_of(alike, false)}) {
    if (calibrations_[place].trips > 0) return calibrations_[place];
  }
  return calibrations_[place_of(Basis::kPath, false)];
}

std::vector<Duration> TravelTimes::of(std::span<const Leg> legs, Basis basis) const {
  const std::vector<Quantiles> raw = learned_ ? raw_quantiles(legs) : std::vector<Quantiles>();
  std::vector<Duration> durations;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (learned_ && !goes_nowhere(*network_, legs[i])) {
      const Quantiles logs = calibration_for(basis, legs[i].under_way)(raw[i]);
      durations.push_back(
          {kTimeUnit * std::exp(logs[0]), kTimeUnit * std::exp(logs[1]), kTimeUnit * std::exp(logs[2])});
    } else {
      const float seconds = legs[i].edges.empty() ? NAN : total(nominal_seconds(*network_, legs[i]));
      durations.push_back({seconds, seconds, seconds});
    }
  }
  return durations;
}

std::vector<float> TravelTimes::edge_seconds(const Leg& leg, Basis basis) const {
  if (!learned_ || goes_nowhere(*network_, leg)) return nominal_seconds(*network_, leg);
  std::vector<float> seconds =
      learned_->network.step_times(Tape::for_queries(learned_->network.parameters().backend()),
                                   batch_of(*network_, zone_, *learned_, {&leg, 1}));
  const float factor = of(leg, basis).median / total(seconds);
  for (float& time : seconds) time *= factor;
  return seconds;
}

void TravelTimes::take_from(const TravelTimes& other) {
  learned_ = other.learned_;
  calibrations_ = other.calibrations_;
}

void TravelTimes::calibrate(Basis basis, std::span<const Leg> legs, std::span<const float> seconds) {
  if (!learned_) return;
  const std::vector<Quantiles> all = raw_quantiles(legs);
  for (const bool under_way : {false, true}) {
    std::vector<Quantiles> raw;
    std::vector<float> truths;
    for (std::size_t i = 0; i < legs.size(); ++i) {
      if (legs[i].under_way != under_way || goes_nowhere(*network_, legs[i])) continue;
      raw.push_back(all[i]);
      truths.push_back(std::log(seconds[i] / kTimeUnit));
    }
    const Calibration found = timing::calibrate(raw, truths);
    Calibration& kept = calibrations_[place_of(basis, under_way)];
    if (found.trips >= std::min(kept.trips, kLeastToReplace)) kept = found;
  }
}

}  // namespace onward::timing
