#include "onward/timing/fit.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/error.h"
#include "onward/nn/regression.h"
#include "onward/timing/learned.h"
#include "onward/timing/nominal.h"
#include "onward/train/loop.h"

namespace onward::timing {
namespace {

constexpr double kHeldOutShare = 0.15;
constexpr std::size_t kMostHeldOut = 2500, kLeastEdgesToCut = 6;
// Few drives are soon learned by heart, and many need few passes.
constexpr std::size_t kLeastEpochs = 2, kMostEpochs = 6, kDrivesInAllEpochs = 240'000;
// The second is for going on from a model, which must not forget the other days of the week.
constexpr float kRate = 0.004f, kContinuingRate = 0.001f, kVectorRate = 0.5f;
// A question may leave out each of these, and so do such shares of the examples.
constexpr double kWithoutTime = 0.05, kWithoutVehicle = 0.3, kWithoutOffsets = 0.2;

// They are drawn from all the newer half, as the very newest would share one day's weather and traffic.
std::vector<Drive> hold_out(std::vector<Drive>& drives, std::uint64_t seed) {
  Random random{seed};
  random.shuffle(std::span(drives));
  std::ranges::stable_sort(drives, {},
                           [](const Drive& drive) { return std::fmax(drive.leg.depart, -INFINITY); });
  random.shuffle(std::span(drives).subspan(drives.size() / 2));
  const auto first = drives.end() - std::min<std::size_t>(kHeldOutShare * drives.size(), kMostHeldOut);
  std::vector<Drive> held_out(first, drives.end());
  drives.erase(first, drives.end());
  return held_out;
}

// The median of how many times longer drives took than the map says.
float log_slowness(const Network& network, std::span<const Drive> drives) {
  std::vector<float> ratios;
  for (const Drive& drive : drives) {
    const std::vector<float> nominal = nominal_seconds(network, drive.leg);
    ratios.push_back(drive.seconds /
                     std::accumulate(nominal.begin(), nominal.end(), kJunctionSeconds * nominal.size()));
  }
  std::nth_element(ratios.begin(), ratios.begin() + ratios.size() / 2, ratios.end());
  return std::log(ratios[ratios.size() / 2]);
}

void carry_over(const Learned& from, const Learned& to) {
  for (const Parameter& parameter : from.network.parameters()) {
    if (&parameter != &from.network.vectors())
      copy_values(parameter, to.network.parameters().begin()[parameter.number]);
  }
  const HostMatrix old = from.network.vectors().read();
  to.network.vectors().edit([&](const HostMatrix& vectors) {
    for (std::size_t row = 0; row < from.traits.vector_count(); ++row)
      std::ranges::copy(old.row(row), vectors.row(to.traits.find(from.traits.traits()[row]).row).begin());
  });
}

Leg with_some_hidden(Leg leg, Random& random) {
  if (random.uniform() < kWithoutTime) leg.depart = kNoTime;
  if (random.uniform() < kWithoutVehicle) leg.vehicle = {};
  if (random.uniform() < kWithoutOffsets) {
    if (!leg.under_way) leg.from_offset = NAN;
    if (!leg.drives_on) leg.to_offset = NAN;
  }
  return leg;
}

class TimeTask final : public Task {
 public:
  TimeTask(const Network& network, const Learned& learned, std::span<const Drive> drives,
           const FitOptions& options, bool continuing)
      : network_(network),
        learned_(learned),
        drives_(drives),
        options_(options),
        batch_size_(std::clamp<std::size_t>(drives.size() / 80, 16, 256)),
        epoch_steps_((drives.size() + batch_size_ - 1) / batch_size_),
        epochs_(std::clamp(kDrivesInAllEpochs / drives.size(), kLeastEpochs, kMostEpochs)),
        rate_(continuing ? kContinuingRate : kRate),
        order_(drives.size()) {}

  const Parameters& parameters() const override { return learned_.network.parameters(); }
  std::vector<Stage> stages() const override {
    std::vector<Stage> stages;
    for (std::size_t epoch = 1; epoch <= epochs_; ++epoch)
      stages.push_back({fmt::format("travel time {}/{}", epoch, epochs_), epoch_steps_});
    return stages;
  }

  void start_stage(std::size_t stage, std::size_t slots) override {
    stage_ = stage;
    slots_.resize(slots);
    std::iota(order_.begin(), order_.end(), 0);
    Random{options_.seed, stage}.shuffle(std::span(order_));
  }

  void prepare(std::size_t step, std::size_t slot) override {
    Random random{options_.seed, stage_, step, 1};
    BatchBuilder builder(network_, options_.zone, learned_.traits, true);
    std::vector<float> targets;
    const auto add = [&](const Drive& drive) {
      if (drive.seconds < 1) return;
      builder.add(with_some_hidden(drive.leg, random));
      targets.push_back(std::log(drive.seconds / kTimeUnit));
    };
    for (std::size_t i = step * batch_size_; i < std::min((step + 1) * batch_size_, order_.size()); ++i) {
      const Drive& drive = drives_[order_[i]];
      add(drive);
      // Its parts show where its time went.
      if (const std::size_t edges = drive.entry_times.size(); edges >= kLeastEdgesToCut) {
        const std::size_t first = 1 + random.below(edges / 2),
                          second = edges - 1 - random.below(edges / 2 - 1);
        for (const auto& [from, to] : {std::pair{std::size_t{0}, first}, {first, second}, {second, edges}})
          add(drive.part(from, to));
      }
    }
    slots_[slot] = {builder.finish(), std::move(targets)};
  }

  StepLoss forward(Tape& tape, std::size_t slot) override {
    const auto& [batch, targets] = slots_[slot];
    const Var loss =
        quantile_loss(learned_.network.quantiles(tape, batch), targets, kLevels, 1.0f / targets.size());
    return {loss, targets.size(), targets.size()};
  }

  float rate(std::size_t step) const override {
    return rate_ * warm_cosine((stage_ + (step + 0.5) / epoch_steps_) / epochs_);
  }

  // It takes seconds, and so has no checkpoints and does not stop early.
  std::uint64_t fingerprint() const override { return 0; }
  double guessing_loss() const override { return 0; }
  Json validate() override { return nullptr; }
  ModelWriter snapshot(const Json& /*history*/) override {
    throw std::logic_error("travel time has no checkpoints");
  }

 private:
  struct Slot {
    Batch batch;
    std::vector<float> targets;
  };

  const Network& network_;
  const Learned& learned_;
  std::span<const Drive> drives_;
  const FitOptions& options_;
  std::size_t batch_size_, epoch_steps_, epochs_, stage_ = 0;
  float rate_;
  std::vector<Index> order_;
  std::vector<Slot> slots_;
};

class StepsOnly final : public Monitor {
 public:
  explicit StepsOnly(Monitor& monitor) : monitor_(monitor) {}
  void on_step(const Progress& progress) override { monitor_.on_step(progress); }

 private:
  Monitor& monitor_;
};

std::shared_ptr<const Learned> learn(const Network& network, std::span<const Drive> drives,
                                     const FitOptions& options, Monitor& monitor) {
  const Learned* before = options.previous != nullptr ? options.previous->weights() : nullptr;
  std::vector<Leg> legs;
  for (const Drive& drive : drives) legs.push_back(drive.leg);
  const std::size_t followed = std::ranges::count_if(
      drives, [](const Drive& drive) { return drive.entry_times.size() >= kLeastEdgesToCut; });
  auto learned = std::make_shared<Learned>(
      count_traits(network, options.zone, legs, before != nullptr ? before->traits : KnownTraits()),
      followed >= kLeastDrives || (before != nullptr && before->knows_under_way));
  if (before != nullptr) {
    carry_over(*before, *learned);
  } else {
    learned->network.initialise(log_slowness(network, drives), options.seed);
  }

  TimeTask task(network, *learned, drives, options, before != nullptr);
  Adam optimiser(learned->network.parameters(), {.lookup_rate = kVectorRate});
  StepsOnly steps(monitor);
  Json history;
  run_training(task, optimiser, {options.seed, ""}, steps, history);
  return learned;
}

void calibrate_paths(Fitted& fitted, std::uint64_t seed) {
  Random random{seed, 1};
  std::vector<Leg> legs;
  std::vector<float> seconds;
  const auto add = [&](const Leg& leg, float taken) {
    legs.push_back(leg);
    seconds.push_back(taken);
  };
  for (const Drive& drive : fitted.held_out) {
    if (drive.leg.drives_on) continue;
    // As a table of trips gives it.
    if (!drive.leg.under_way) add({.edges = drive.leg.edges, .depart = drive.leg.depart}, drive.seconds);
    if (const std::optional<Drive> rest = drive.some_rest(random)) add(rest->leg, rest->seconds);
  }
  fitted.times.calibrate(Basis::kPath, legs, seconds);
}

}  // namespace

Fitted fit(std::shared_ptr<const Network> network, std::vector<Drive> drives, const FitOptions& options,
           Monitor& monitor) {
  const Network& roads = *network;
  Fitted fitted{TravelTimes(std::move(network), options.zone), {}};
  if (options.previous != nullptr) fitted.times.take_from(*options.previous);
  if (drives.size() < kLeastDrives) return fitted;
  fitted.held_out = hold_out(drives, options.seed);
  fitted.times.set_weights(learn(roads, drives, options, monitor));
  calibrate_paths(fitted, options.seed);
  return fitted;
}

}  // namespace onward::timing
