#include "onward/sessions/curriculum.h"

#include <algorithm>
#include <cmath>

#include "onward/base/error.h"

namespace onward::sessions {
namespace {

// Enough to tell a good epoch from a poor one, and few enough to score in a small part of an epoch.
constexpr double kHeldOutShare = 0.05;
constexpr std::size_t kMostHeldOut = 10'000;
// A bot would be all of the validation data.
constexpr std::size_t kLongestHeldOut = 1'000;

// The closing pass takes each of the newest examples twice, each time with one from the last fifth of the
// others.
constexpr std::size_t kClosingRounds = 2;
constexpr double kRecentShare = 0.2;

// As shares of the peak learning rate.
constexpr double kLastEpochRate = 0.5, kClosingRate = 0.3, kContinuingRate = 0.5;
// How many epochs the rate takes to rise at the start, and to fall at the end.
constexpr double kRamp = 0.1;

}  // namespace

Split hold_out_newest(const Jagged<Index>& sessions) {
  const auto examples_in = [&](std::size_t session) {
    return std::max<std::size_t>(sessions[session].size(), 1) - 1;
  };
  std::size_t total = 0;
  for (std::size_t session = 0; session < sessions.size(); ++session) total += examples_in(session);

  const auto can_hold_out = [&](std::size_t session) { return examples_in(session) <= kLongestHeldOut; };
  std::size_t room = std::min(static_cast<std::size_t>(kHeldOutShare * total), kMostHeldOut),
              first = sessions.size();
  for (; first > 0; --first) {
    const std::size_t cost = can_hold_out(first - 1) ? examples_in(first - 1) : 0;
    if (cost > room) break;
    room -= cost;
  }

  Split split;
  split.older.reserve(total);
  for (Index session = 0; session < sessions.size(); ++session) {
    const bool held_out = session >= first && can_hold_out(session);
    if (held_out && examples_in(session) > 0) split.newest_sessions.add_row(sessions[session]);
    for (Index length = 1; length <= examples_in(session); ++length) {
      (held_out ? split.newest : split.older).push_back({session, length});
    }
  }
  return split;
}

Curriculum::Curriculum(const Settings& settings, const Jagged<Index>& sessions, bool continuing)
    : settings_(settings), split_(hold_out_newest(sessions)), continuing_(continuing) {
  if (split_.older.empty())
    throw InputError("no session has two clicks or more, so there is nothing to learn from");
}

std::vector<Stage> Curriculum::stages() const {
  std::vector<Stage> stages;
  for (std::size_t epoch = 0; epoch < settings_.epochs; ++epoch) {
    stages.push_back({fmt::format("epoch {}/{}", epoch + 1, settings_.epochs), steps(epoch)});
  }
  if (!split_.newest.empty()) stages.push_back({"newest sessions", steps(settings_.epochs), true});
  return stages;
}

std::size_t Curriculum::steps(std::size_t stage) const {
  const std::size_t count =
      is_closing(stage) ? kClosingRounds * 2 * split_.newest.size() : split_.older.size();
  return (count + settings_.batch - 1) / settings_.batch;
}

std::vector<Example> Curriculum::examples(std::size_t stage) const {
  const Random random{settings_.seed, stage};
  return is_closing(stage) ? closing_pass(random) : epoch(random);
}

double Curriculum::rate(std::size_t stage, std::size_t step) const {
  const double peak = settings_.learning_rate * (continuing_ ? kContinuingRate : 1);
  const double within = (step + 0.5) / steps(stage), epochs = settings_.epochs;
  if (is_closing(stage)) return peak * kClosingRate * (1 - within);
  if (!settings_.gentle_decay) return peak * std::pow(0.1, stage / 3);
  // The rate is level within an epoch. If it fell all the way, the newest sessions, which come last, would
  // count least.
  const double level = 1 - (1 - kLastEpochRate) * stage / std::max(epochs - 1, 1.0), done = stage + within;
  return peak * level * std::min({done / kRamp, (epochs - done) / kRamp, 1.0});
}

// Each example gets a time between its own and a random one. Sorting by that coarsely takes linear time.
std::vector<Example> Curriculum::epoch(Random random) const {
  constexpr std::size_t kPeriods = 256;
  const std::vector<Example>& older = split_.older;
  Jagged<Example> periods;
  group_into(periods, kPeriods, [&](const auto& put) {
    Random noise = random;
    for (std::size_t i = 0; i < older.size(); ++i) {
      const double time =
          settings_.time_order * i / older.size() + (1 - settings_.time_order) * noise.uniform();
      put(std::min(static_cast<std::size_t>(time * kPeriods), kPeriods - 1), older[i]);
    }
  });
  Random shuffler{random.bits()};
  for (std::size_t period = 0; period < kPeriods; ++period) shuffler.shuffle(periods[period]);
  return std::move(periods.values);
}

std::vector<Example> Curriculum::closing_pass(Random random) const {
  const auto recent = std::span(split_.older).last(std::ceil(kRecentShare * split_.older.size()));
  std::vector<Example> mixed;
  for (std::size_t round = 0; round < kClosingRounds; ++round) {
    const std::size_t first = mixed.size();
    for (const Example& example : split_.newest) {
      mixed.push_back(example);
      mixed.push_back(recent[random.below(recent.size())]);
    }
    random.shuffle(std::span(mixed).subspan(first));
  }
  return mixed;
}

}  // namespace onward::sessions
