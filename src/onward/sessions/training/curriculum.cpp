#include "onward/sessions/training/curriculum.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "onward/base/error.h"

namespace onward::sessions {
namespace {

// The scorer gains little from more.
constexpr double kHeldOutShare = 0.05;
constexpr std::size_t kMostHeldOut = 30'000;
// A bot would be all of the validation data.
constexpr std::size_t kLongestHeldOut = 1'000;

// The closing pass takes each of the newest examples twice, each time with one from the last fifth of the
// others.
constexpr std::size_t kClosingRounds = 2;
constexpr double kRecentShare = 0.2;
// A log this small and without times, whose order need not be that of time, would be bent to its last rows.
// So it takes them from all.
constexpr std::size_t kFewExamples = 250'000;

// As shares of the peak learning rate.
constexpr double kLastEpochRate = 0.5, kClosingRate = 0.3, kContinuingRate = 0.25, kReplayingRate = 0.65;
// How many epochs the rate takes to rise at the start, and to fall at the end.
constexpr double kRamp = 0.1;

// Stands for an example of another rank.
constexpr Example kElsewhere{0, 0, 0};

std::size_t examples_in(std::span<const Index> session) {
  return std::max<std::size_t>(session.size(), 1) - 1;
}

// Takes a stage's examples in their order, and keeps this rank's by step.
class Batcher {
 public:
  // `room` may hold examples that are still to be given, if those are read before they are overwritten.
  Batcher(std::size_t size, std::vector<Example>& room) : size_(size), room_(room) {}

  void add(std::span<const Example> examples) {
    for (const Example& example : examples) {
      if (example.length != kElsewhere.length) room_[kept_++] = {example.session, example.length, place_};
      if (++place_ == size_) end_batch();
    }
  }

  Jagged<Example> finish() {
    if (place_ > 0) end_batch();
    room_.resize(kept_);
    batches_.values = std::move(room_);
    return std::move(batches_);
  }

 private:
  void end_batch() {
    batches_.offsets.push_back(kept_);
    place_ = 0;
  }

  std::size_t size_, kept_ = 0;
  Index place_ = 0;
  std::vector<Example>& room_;
  Jagged<Example> batches_;
};

}  // namespace

HoldOut::HoldOut(const clicks::Events& sessions, const Share& share, const std::vector<bool>& learned_events)
    : first_examples(sessions.size()), first_held_out(sessions.size()) {
  const auto is_old = [&](std::size_t session) { return is_learned(sessions, learned_events, session); };
  const auto cost = [&](std::size_t session) {
    return examples_in(sessions[session]) <= kLongestHeldOut && !is_old(session)
               ? examples_in(sessions[session])
               : 0;
  };
  std::vector<std::size_t> costs_before(sessions.size()), learned_before(sessions.size());
  std::size_t examples = 0;
  for (std::size_t session = 0; session < sessions.size(); ++session) {
    costs_before[session] = cost(session);
    learned_before[session] = is_old(session) ? examples_in(sessions[session]) : 0;
    examples += examples_in(sessions[session]);
  }
  examples = share.ranks->total(examples);
  learned = share.sum_before(learned_before);
  const std::size_t costs = share.sum_before(costs_before),
                    room = std::min({static_cast<std::size_t>(kHeldOutShare * examples), kMostHeldOut,
                                     (examples - learned) / 2});
  const auto is_held_out = [&](std::size_t session) {
    return cost(session) > 0 && costs - costs_before[session] <= room;
  };

  for (std::size_t session = 0; session < sessions.size(); ++session)
    first_examples[session] = is_held_out(session) || is_old(session) ? 0 : examples_in(sessions[session]);
  older = learned + share.sum_before(first_examples);
  newest = examples - older;
  for (std::size_t session = 0; session < sessions.size(); ++session) {
    first_examples[session] = is_old(session) ? learned_before[session] : learned + first_examples[session];
    if (!is_held_out(session)) continue;
    first_examples[session] = examples - (costs - costs_before[session]);
    first_held_out = std::min(first_held_out, session);
    held_out.push_back(session);
    add_session(newest_sessions, sessions, session);
  }
}

Curriculum::Curriculum(const Settings& settings, const clicks::Events& sessions, const HoldOut& split,
                       bool continuing)
    : settings_(settings), sessions_(sessions), split_(split), continuing_(continuing) {
  if (split_.older == 0)
    throw InputError("no session has two clicks or more, so there is nothing to learn from");
}

std::vector<Stage> Curriculum::stages() const {
  std::vector<Stage> stages;
  for (std::size_t epoch = 0; epoch < settings_.epochs; ++epoch) {
    stages.push_back({fmt::format("epoch {}/{}", epoch + 1, settings_.epochs), steps(epoch)});
  }
  if (split_.newest > 0) stages.push_back({"newest sessions", steps(settings_.epochs), true});
  return stages;
}

std::size_t Curriculum::replayed() const {
  return std::min(split_.learned, settings_.replay * (split_.older + split_.newest - split_.learned));
}

// An older example's place in time among those of an epoch. The learned ones are cut into equal runs, and
// each epoch draws one from each run.
std::optional<std::size_t> Curriculum::turn_of(std::size_t number, std::size_t stage) const {
  const std::size_t runs = replayed();
  if (number >= split_.learned) return number - split_.learned + runs;
  const __uint128_t learned = split_.learned;
  const std::size_t run = static_cast<__uint128_t>(number) * runs / learned,
                    begin = (run * learned + runs - 1) / runs, end = ((run + 1) * learned + runs - 1) / runs;
  if (number != begin + Random{settings_.seed, stage, run, 2}.below(end - begin)) return std::nullopt;
  return run;
}

std::size_t Curriculum::example_count(std::size_t stage) const {
  return is_closing(stage) ? kClosingRounds * 2 * split_.newest : split_.older - split_.learned + replayed();
}

std::size_t Curriculum::steps(std::size_t stage) const {
  return (example_count(stage) + settings_.batch - 1) / settings_.batch;
}

std::size_t Curriculum::batch_size(std::size_t stage, std::size_t step) const {
  return std::min(settings_.batch, example_count(stage) - step * settings_.batch);
}

Jagged<Example> Curriculum::examples(std::size_t stage) const {
  const Random random{settings_.seed, stage};
  return is_closing(stage) ? closing_pass(random) : epoch(stage, random);
}

void Curriculum::read(Example example, bool reversed, clicks::Events& events) const {
  const std::size_t begin = sessions_.offsets[example.session], end = sessions_.offsets[example.session + 1];
  const std::size_t count = std::min<std::size_t>(example.length, settings_.window) + 1,
                    skipped = example.length + 1 - count;
  events.for_each_column(sessions_, [&](auto& own, const auto& all) {
    own.resize(count);
    for (std::size_t i = 0; i < count; ++i)
      own[i] = all[reversed ? end - 1 - skipped - i : begin + skipped + i];
  });
  events.offsets = {0, count};
}

double Curriculum::rate(std::size_t stage, std::size_t step) const {
  // The more of an epoch is replayed, the less a high rate makes a trained model forget.
  const double replayed_share = static_cast<double>(replayed()) / example_count(0);
  double peak = settings_.learning_rate *
                (continuing_ ? std::lerp(kContinuingRate, kReplayingRate, replayed_share) : 1);
  // Adam takes a full step however few examples it has, and an update may come every few minutes.
  if (split_.learned > 0) peak *= static_cast<double>(batch_size(stage, step)) / settings_.batch;
  const double within = (step + 0.5) / steps(stage), epochs = settings_.epochs;
  if (is_closing(stage)) return peak * kClosingRate * (1 - within);
  if (!settings_.gentle_decay) return peak * std::pow(0.1, stage / 3);
  // The rate is level within an epoch. If it fell all the way, the newest sessions, which come last, would
  // count least.
  const double level = 1 - (1 - kLastEpochRate) * stage / std::max(epochs - 1, 1.0), done = stage + within;
  return peak * level * std::min({done / kRamp, (epochs - done) / kRamp, 1.0});
}

// Calls `visit(number, example)` for this rank's examples with numbers below `end`. The older come in order.
template <class Visit>
void Curriculum::for_each_example(std::size_t end, const Visit& visit) const {
  for (const bool learned : {true, false}) {
    for (Index session = 0; session < sessions_.size(); ++session) {
      const std::size_t first = split_.first_examples[session];
      if (first >= end || (first < split_.learned) != learned) continue;
      for (Index length = 1; length < sessions_[session].size(); ++length)
        visit(first + length - 1, Example{session, length, 0});
    }
  }
}

// Each example gets a time between its own and a random one. Sorting by that coarsely takes linear time, and
// lets a rank shuffle the whole log's examples while it holds only one period of them.
Jagged<Example> Curriculum::epoch(std::size_t stage, Random random) const {
  constexpr std::size_t kPeriods = 256;
  const std::size_t count = example_count(stage);
  std::array<Index, kPeriods> sizes{};
  Jagged<Example> periods;
  group_into(periods, kPeriods, [&](const auto& put) {
    Random noise = random;
    std::size_t next = 0;
    const auto next_period = [&] {
      const double time = settings_.time_order * next / count + (1 - settings_.time_order) * noise.uniform();
      return std::min(static_cast<std::size_t>(time * kPeriods), kPeriods - 1);
    };
    sizes = {};
    for_each_example(split_.older, [&](std::size_t number, Example example) {
      const std::optional<std::size_t> turn = turn_of(number, stage);
      if (!turn) return;
      for (; next < *turn; ++next) ++sizes[next_period()];
      const std::size_t period = next_period();
      ++next;
      example.place = sizes[period]++;  // For now, in its period.
      put(period, example);
    });
    for (; next < count; ++next) ++sizes[next_period()];
  });

  Random shuffler{random.bits()};
  Batcher batcher(settings_.batch, periods.values);
  std::vector<Example> whole;
  for (std::size_t period = 0; period < kPeriods; ++period) {
    whole.assign(sizes[period], kElsewhere);
    for (const Example& example : periods[period]) whole[example.place] = example;
    shuffler.shuffle(std::span(whole));
    batcher.add(whole);
  }
  return batcher.finish();
}

Jagged<Example> Curriculum::closing_pass(Random random) const {
  const bool from_all = settings_.recipe == "tuned" && sessions_.times.empty() && split_.older < kFewExamples;
  const std::size_t recent = from_all ? split_.older : std::ceil(kRecentShare * split_.older),
                    all = split_.older + split_.newest;
  std::vector<std::size_t> numbers;
  for (std::size_t round = 0; round < kClosingRounds; ++round) {
    for (std::size_t number = split_.older; number < all; ++number) {
      numbers.push_back(number);
      numbers.push_back(split_.older - recent + random.below(recent));
    }
    random.shuffle(std::span(numbers).last(2 * split_.newest));
  }

  const std::size_t first = split_.older - recent;
  std::vector<Example> own(all - first, kElsewhere), mixed(numbers.size());
  for_each_example(all, [&](std::size_t number, Example example) {
    if (number >= first) own[number - first] = example;
  });
  std::ranges::transform(numbers, mixed.begin(), [&](std::size_t number) { return own[number - first]; });
  Batcher batcher(settings_.batch, mixed);
  batcher.add(mixed);
  return batcher.finish();
}

}  // namespace onward::sessions
