#include "onward/backend/gpu/schedule.h"

#include <algorithm>
#include <limits>

namespace onward::gpu {
namespace {

constexpr int kNoMark = std::numeric_limits<int>::min() + 1;

// Two accesses overlap only if one covers the start of the other. So memory is known by those starts, in
// order.
struct Cover {
  Index first, end;
  bool writes;
};

Jagged<Cover> covers_of(const Jagged<Access>& calls) {
  std::vector<std::pair<std::uintptr_t, Index>> sorted;
  for (const Access& access : calls.values) sorted.emplace_back(access.begin, sorted.size());
  std::ranges::sort(sorted, {}, [](const auto& start) { return start.first; });
  Jagged<Cover> covers;
  covers.offsets = calls.offsets;
  covers.values.resize(sorted.size());
  std::vector<std::uintptr_t> starts;
  for (const auto& [start, i] : sorted) {
    if (starts.empty() || starts.back() != start) starts.push_back(start);
    const Index own = starts.size() - 1;
    covers.values[i] = {own, own + 1, calls.values[i].writes};
  }
  for (Index i = 0; Cover& cover : covers.values) {
    while (cover.end < starts.size() && starts[cover.end] < calls.values[i].end) ++cover.end;
    ++i;
  }
  return covers;
}

// The highest marks that readers and writers have left on memory.
class Marks {
 public:
  explicit Marks(std::size_t starts) : read_(starts, kNoMark), written_(read_) {}

  // The highest mark of the accesses that conflict with these.
  int conflict(std::span<const Cover> covers) const {
    int highest = kNoMark;
    for (const auto [first, end, writes] : covers) {
      for (Index i = first; i < end; ++i)
        highest = std::max({highest, written_[i], writes ? read_[i] : kNoMark});
    }
    return highest;
  }

  void mark(std::span<const Cover> covers, int mark) {
    for (const auto [first, end, writes] : covers) {
      for (int& own : std::span(writes ? written_ : read_).subspan(first, end - first))
        own = std::max(own, mark);
    }
  }

 private:
  std::vector<int> read_, written_;
};

}  // namespace

std::vector<Slot> schedule(const Jagged<Access>& calls, const std::vector<bool>& may_wait) {
  const Jagged<Cover> covers = covers_of(calls);
  std::vector<Slot> slots(calls.size());
  int last_wave = 0;
  Marks earlier(covers.values.size()), later = earlier;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    slots[i].wave = std::max(earlier.conflict(covers[i]), -1) + 1;
    earlier.mark(covers[i], slots[i].wave);
    last_wave = std::max(last_wave, slots[i].wave);
  }
  // The same from the end, where the highest negated wave is the first.
  for (std::size_t i = calls.size(); i-- > 0;) {
    const int first_dependent = -later.conflict(covers[i]);
    if (may_wait[i] && first_dependent > last_wave) slots[i].wave = last_wave;
    slots[i].needed_by = std::min(first_dependent, last_wave + 1);
    later.mark(covers[i], -slots[i].wave);
  }
  return slots;
}

}  // namespace onward::gpu
