#include "onward/backend/gpu/schedule.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "onward/base/random.h"

namespace onward::gpu {
namespace {

bool conflict(std::span<const Access> some, std::span<const Access> others) {
  return std::ranges::any_of(some, [&](Access a) {
    return std::ranges::any_of(
        others, [&](Access b) { return (a.writes || b.writes) && a.begin < b.end && b.begin < a.end; });
  });
}

TEST(GpuSchedule, OrdersCallsThatConflictAndNoOthers) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random{seed};
    Jagged<Access> calls;
    std::vector<bool> may_wait;
    while (calls.size() < 30) {
      for (const bool writes : {false, false, true}) {
        const std::uintptr_t begin = random.below(300);
        calls.values.push_back({begin, begin + 1 + random.below(20), writes});
      }
      calls.end_row();
      may_wait.push_back(random.below(2) == 0);
    }
    const std::vector<Slot> slots = schedule(calls, may_wait);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      int earliest = 0;
      for (std::size_t before = 0; before < i; ++before) {
        if (!conflict(calls[before], calls[i])) continue;
        EXPECT_LE(slots[before].needed_by, slots[i].wave) << seed;
        earliest = std::max(earliest, slots[before].wave + 1);
      }
      EXPECT_GT(slots[i].needed_by, slots[i].wave) << seed;
      EXPECT_TRUE(may_wait[i] || slots[i].wave == earliest) << seed;
    }
  }
}

}  // namespace
}  // namespace onward::gpu
