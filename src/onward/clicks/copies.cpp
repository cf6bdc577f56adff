#include "onward/clicks/copies.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace onward::clicks {
namespace {

// Calls `body(places)` with the places, in order, of each set of rows that are alike.
template <class Body>
void for_each_set(std::span<const Copies::RowHash> rows, Copies::Field by, const Body& body) {
  std::vector<Index> places(rows.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](Index place) { return std::pair(rows[place].*by, place); });
  for (auto begin = places.begin(), end = begin; begin != places.end(); begin = end) {
    end = std::find_if(begin, places.end(), [&](Index place) { return rows[place].*by != rows[*begin].*by; });
    body(std::span<const Index>(begin, end));
  }
}

struct Multiplicity {
  std::size_t factor = 0;  // Each row stands a multiple of so many times.
  std::size_t different = 0;
};

Multiplicity multiplicity(std::span<const Copies::RowHash> rows, Copies::Field by) {
  Multiplicity result;
  for_each_set(rows, by, [&](std::span<const Index> places) {
    result = {std::gcd(result.factor, places.size()), result.different + 1};
  });
  return result;
}

}  // namespace

void Copies::add_suspect(Index start, std::span<const RowHash> rows) {
  starts_.push_back(start);
  rows_.add_row(rows);
}

void Copies::append(const Copies& later) {
  for (std::size_t i = 0; i < later.starts_.size(); ++i) add_suspect(later.starts_[i], later.rows_[i]);
}

void Copies::mark(std::size_t suspect, std::size_t row) {
  if (marks_.empty()) marks_.resize(starts_.back() + rows_[rows_.size() - 1].size());
  marks_[starts_[suspect] + row] = true;
}

void Copies::mark_every_repeat(Field by) {
  for (std::size_t suspect = 0; suspect < starts_.size(); ++suspect) {
    for_each_set(rows_[suspect], by, [&](std::span<const Index> places) {
      for (const Index place : places.subspan(1)) mark(suspect, place);
    });
  }
}

// Keeps one in `factor` of rows that are alike, so that real repeats among the copies survive.
void Copies::divide(std::size_t suspect, Field by, std::size_t factor) {
  const std::span<const RowHash> rows = rows_[suspect];
  bool side_by_side = rows.size() % factor == 0;  // As a join leaves them, and not a second export.
  for (std::size_t i = 0; i < rows.size() && side_by_side; ++i)
    side_by_side = rows[i].*by == rows[i - i % factor].*by;
  for_each_set(rows, by, [&](std::span<const Index> places) {
    for (std::size_t i = 0; i < places.size() && places.size() % factor == 0; ++i) {
      if (side_by_side ? i % factor > 0 : i >= places.size() / factor) mark(suspect, places[i]);
    }
  });
}

void Copies::mark_multiplied_sessions(Field by) {
  for (std::size_t suspect = 0; suspect < starts_.size(); ++suspect)
    divide(suspect, by, multiplicity(rows_[suspect], by).factor);
}

void Copies::mark_runs(std::span<const Index> starts_in_time_order) {
  Suspects run;
  const auto end_run = [&] {
    mark_if_copied(run, run.size() == starts_in_time_order.size());
    run.clear();
  };
  std::vector<bool> starts_suspect(starts_.back() + 1);
  for (std::size_t suspect = 0; suspect < starts_.size(); ++suspect) {
    if (suspect > 0 && starts_[suspect - 1] + rows_[suspect - 1].size() != starts_[suspect]) end_run();
    run.push_back(suspect);
    starts_suspect[starts_[suspect]] = true;
  }
  end_run();
  // Until a run is long enough to matter, it is not worth looking its sessions up.
  for (auto begin = starts_in_time_order.begin(), end = begin; end != starts_in_time_order.end();
       begin = end) {
    const auto is_suspect = [&](Index start) {
      return start < starts_suspect.size() && starts_suspect[start];
    };
    begin = std::find_if(begin, starts_in_time_order.end(), is_suspect);
    end = std::find_if_not(begin, starts_in_time_order.end(), is_suspect);
    if (std::cmp_less(end - begin, kWitnesses)) continue;
    for (const Index start : std::span(begin, end))
      run.push_back(std::ranges::lower_bound(starts_, start) - starts_.begin());
    end_run();
  }
}

// The sessions at a run's ends may be copied only in part.
void Copies::mark_if_copied(const Suspects& run, bool is_whole_log) {
  const std::size_t enough =
      is_whole_log ? std::clamp<std::size_t>(run.size() / 2, 2, kWitnesses) : kWitnesses;
  if (run.size() < enough) return;
  std::vector<std::size_t> factors;
  std::size_t multiplied = 0, witnesses = 0, least = SIZE_MAX;
  for (const std::size_t suspect : run) {
    const auto [factor, different] = multiplicity(rows_[suspect], &RowHash::whole);
    factors.push_back(factor);
    if (factor == 1) continue;
    ++multiplied;
    witnesses += different > 1 ? 1 : 0;
    least = std::min(least, factor);
  }
  if (witnesses < enough || 2 * multiplied <= run.size()) return;
  for (std::size_t i = 0; i < run.size(); ++i) {
    if (any(starts_[run[i]], rows_[run[i]].size())) continue;
    divide(run[i], &RowHash::whole, factors[i] > 1 && factors[i] % least != 0 ? factors[i] : least);
  }
}

bool Copies::any(std::size_t position, std::size_t count) const {
  for (const std::size_t end = std::min(position + count, marks_.size()); position < end; ++position) {
    if (marks_[position]) return true;
  }
  return false;
}

std::size_t Copies::count() const { return std::count(marks_.begin(), marks_.end(), true); }

std::vector<Index> Copies::doubtful_starts() const {
  constexpr std::size_t kDifferent = 3;  // Fewer stand twice by chance.
  std::vector<Index> starts;
  for (std::size_t suspect = 0; suspect < starts_.size(); ++suspect) {
    const std::span<const RowHash> rows = rows_[suspect];
    if (rows.size() < 2 * kDifferent || any(starts_[suspect], rows.size())) continue;
    const auto [factor, different] = multiplicity(rows, &RowHash::event);
    if (factor > 1 && different >= kDifferent) starts.push_back(starts_[suspect]);
  }
  return starts;
}

}  // namespace onward::clicks
