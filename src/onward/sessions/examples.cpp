#include "onward/sessions/examples.h"

#include <algorithm>

namespace onward::sessions {
namespace {

// Enough to tell a good epoch from a poor one, and few enough to score in a small part of an epoch.
constexpr double kHeldOutShare = 0.05;
constexpr std::size_t kMostHeldOut = 10'000;
// A bot would be all of the validation data.
constexpr std::size_t kLongestHeldOut = 1'000;

constexpr std::size_t kReplayed = 3;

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

std::vector<Example> arrange(const std::vector<Example>& examples, double time_order, Random random) {
  // Each example gets a time between its own and a random one. Sorting that coarsely takes linear time.
  constexpr std::size_t kPeriods = 256;
  Jagged<Example> periods;
  group_into(periods, kPeriods, [&](const auto& put) {
    Random noise = random;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      const double time = time_order * i / examples.size() + (1 - time_order) * noise.uniform();
      put(std::min(static_cast<std::size_t>(time * kPeriods), kPeriods - 1), examples[i]);
    }
  });
  Random shuffler{random.bits()};
  for (std::size_t period = 0; period < kPeriods; ++period) shuffler.shuffle(periods[period]);
  return std::move(periods.values);
}

std::vector<Example> mix_in_newest(const Split& split, std::size_t rounds, Random random) {
  std::vector<Example> mixed;
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t first = mixed.size();
    for (const Example& example : split.newest) {
      mixed.push_back(example);
      const std::size_t recent = split.older.size() * 0.2;
      for (std::size_t i = 0; i < kReplayed; ++i)
        mixed.push_back(split.older[split.older.size() - 1 - random.below(recent)]);
    }
    random.shuffle(std::span(mixed).subspan(first));
  }
  return mixed;
}

std::size_t mixed_count(const Split& split, std::size_t rounds) {
  return rounds * split.newest.size() * (1 + kReplayed);
}

}  // namespace onward::sessions
