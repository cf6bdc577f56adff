#include "onward/backend/gpu/schedule.h"

#include <algorithm>
#include <limits>

namespace onward::gpu {
namespace {

constexpr int kNoMark = std::numeric_limits<int>::min() + 1;

// The highest marks that readers and writers have left on stretches of memory. Stretches that overlap are
// joined, which can only add an order that was not needed.
class Marks {
 public:
  // The highest mark of those accesses that conflict with these.
  int conflict(std::span<const Access> accesses) {
    int highest = kNoMark;
    for (const Access& access : accesses) {
      const Stretch& stretch = covering(access);
      highest = std::max({highest, stretch.written, access.writes ? stretch.read : kNoMark});
    }
    return highest;
  }

  void mark(std::span<const Access> accesses, int mark) {
    for (const Access& access : accesses) {
      Stretch& stretch = covering(access);
      int& own = access.writes ? stretch.written : stretch.read;
      own = std::max(own, mark);
    }
  }

 private:
  struct Stretch {
    std::uintptr_t begin, end;
    int read = kNoMark, written = kNoMark;
  };

  Stretch& covering(const Access& access) {
    const auto first = std::ranges::upper_bound(stretches_, access.begin, {}, &Stretch::end);
    Stretch joined{access.begin, access.end};
    auto last = first;
    for (; last != stretches_.end() && last->begin < access.end; ++last) {
      joined = {std::min(joined.begin, last->begin), std::max(joined.end, last->end),
                std::max(joined.read, last->read), std::max(joined.written, last->written)};
    }
    if (first == last) return *stretches_.insert(first, joined);
    return *std::prev(stretches_.erase(std::next(first), last)) = joined;
  }

  std::vector<Stretch> stretches_;  // Ascending.
};

}  // namespace

std::vector<Slot> schedule(const Jagged<Access>& calls, const std::vector<bool>& may_wait) {
  std::vector<Slot> slots(calls.size());
  int last_wave = 0;
  Marks earlier;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    slots[i].wave = std::max(earlier.conflict(calls[i]), -1) + 1;
    earlier.mark(calls[i], slots[i].wave);
    last_wave = std::max(last_wave, slots[i].wave);
  }
  // The same from the end, where the highest negated wave is the first.
  Marks later;
  for (std::size_t i = calls.size(); i-- > 0;) {
    const int first_dependent = -later.conflict(calls[i]);
    if (may_wait[i] && first_dependent > last_wave) slots[i].wave = last_wave;
    slots[i].needed_by = std::clamp(first_dependent, slots[i].wave + 1, last_wave + 1);
    later.mark(calls[i], -slots[i].wave);
  }
  return slots;
}

}  // namespace onward::gpu
