#include "onward/table/audit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "onward/table/text.h"

namespace onward::table {

TimeDirection::Result TimeDirection::result(const Ranks& ranks) const {
  std::size_t counts[] = {in_file_.rises,   in_file_.falls,  in_owners_.rises,
                          in_owners_.falls, in_owners_.ties, owners_};
  ranks.sum(std::span(counts));
  const auto [file_rises, file_falls, rises, falls, ties, owners] = counts;
  if (file_falls > file_rises && falls > 0 && rises == 0) return kNewestFirst;
  if (file_falls <= 4 * file_rises) {
    // The file may still be sorted by owner first. Shuffled rows fall as often as they rise.
    const bool beyond_chance = falls > rises + 3 * std::sqrt(rises + falls);
    return beyond_chance && 2 * falls > 3 * rises ? kNewestFirst : kOldestFirst;
  }
  if (rises + falls > 0) return falls > rises ? kNewestFirst : kOldestFirst;
  constexpr std::size_t kFewOwners = 5;  // Fewer come newest first by chance.
  return ties > 0 && owners >= kFewOwners ? kUnclear : kOldestFirst;
}

Period TimeHistogram::plausible(const Ranks& ranks) const {
  std::vector<std::size_t> counts = counts_;
  ranks.sum(counts);
  constexpr Time kYear = 365 * kDay >> kShift, k1970 = kBins / 2;
  const auto rows_in = [&](Time begin, Time end) {
    return std::accumulate(counts.begin() + begin, counts.begin() + end, std::size_t{0});
  };
  // Time 0 may stand in most rows, so the rest is found among later times if there are any.
  const Time start = rows_in(k1970 + 20 * kYear, kBins) > rows_in(0, kBins) / 10 ? k1970 + 20 * kYear : 0;
  Time first = start;
  for (std::size_t before = 0, half = rows_in(start, kBins) / 2; first + 1 < kBins; ++first) {
    if ((before += counts[first]) > half) break;
  }
  Time last = first;

  const std::size_t all = rows_in(0, kBins), few = std::min(std::max<std::size_t>(5, all / 100), all / 20);
  for (Time known = -1; known != last - first;) {
    known = last - first;
    for (Time bin = first - 1; bin >= 0 && first - bin <= std::max(10 * kYear, last - first); --bin) {
      if (counts[bin] > 0) first = bin;
    }
    std::size_t later = rows_in(last + 1, kBins);
    for (Time bin = last + 1; bin < kBins && later > 0; later -= counts[bin++]) {
      const Time longest = std::max((later > few ? 10 : 2) * kYear, last - first);
      if (counts[bin] > 0 && bin - last <= longest) last = bin;
    }
  }
  constexpr Time kBin = Time{1} << kShift;
  return {(first - k1970) * kBin, (last - k1970) * kBin + (kBin - 1)};
}

bool means_nobody(std::string_view id) {
  return means_missing(id) || is_among(id, {"guest", "anonymous", "anon", "unauthenticated"});
}

bool is_sentinel(std::string_view id) { return is_among(id, {"0", "-1", "0.0", "-1.0"}); }

bool holds_too_many(std::string_view id, std::size_t rows, std::size_t all_rows, std::size_t owners) {
  constexpr std::size_t kManyOwners = 10, kTimesTheMean = 50;
  if (owners <= kManyOwners || rows < kManyRows) return false;
  if (2 * rows > all_rows) return true;
  return (is_sentinel(id) || 5 * rows > all_rows) && rows * (owners - 1) > kTimesTheMean * (all_rows - rows);
}

// Spreadsheets write an exponent from twelve digits on. R's 1e+05 has lost nothing.
bool is_rounded(std::string_view id) {
  if (id.size() < 5 || id[id.size() - 3] != '+') return false;
  const std::string_view exponent = id.substr(id.size() - 2);
  return exponent >= "11" && (parse_number(id, DecimalMark::kPoint) || parse_number(id, DecimalMark::kComma));
}

}  // namespace onward::table
