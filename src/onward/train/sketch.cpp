#include "onward/train/sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "onward/base/hash.h"

namespace onward {
namespace {

using Codes = std::vector<std::uint32_t>;

constexpr std::size_t kLeastCapacity = 4096, kWeightsPerCode = 128, kMostCopies = 3;
// Less would hardly move a figure, and is what bots that repeat themselves give.
constexpr double kLeastShare = 0.01;

// Rows of 2, 3, 4 and more steps.
constexpr std::uint32_t kLengthClasses = 4;

// The leading zeros of the hash come first, so that the largest codes still differ in 25 random bits however
// few of all they are. The last two bits are the class of the row's length.
std::uint32_t code_of(std::span<const Index> row, std::uint64_t key) {
  const std::uint64_t hash = hash_of(row, key);
  const std::uint32_t zeros = std::min(std::countl_zero(hash), 31);
  return zeros << 27 | (hash & 0x1FFFFFF) << 2 | std::min<std::uint32_t>(row.size() - 2, kLengthClasses - 1);
}

// A row of one step teaches and tests nothing.
template <class Key>
Codes codes_of(const Jagged<Index>& rows, const Key& key) {
  Codes codes;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].size() > 1) codes.push_back(code_of(rows[row], key(row)));
  }
  return codes;
}

std::uint64_t no_key(std::size_t /*row*/) { return 0; }

auto name_key(const Sequences& sequences) {
  return [&](std::size_t row) { return hash_of(sequences.name(row)); };
}

auto time_key(const Sequences& sequences) {
  return
      [&](std::size_t row) { return std::bit_cast<std::uint64_t>(std::round(sequences.start_times[row])); };
}

Codes largest(Codes codes, std::size_t count) {
  std::ranges::sort(codes, std::greater());
  Codes kept;
  for (std::size_t i = 0; i < codes.size() && kept.size() < count; ++i) {
    if (i < kMostCopies || codes[i] != codes[i - kMostCopies]) kept.push_back(codes[i]);
  }
  std::ranges::reverse(kept);
  return kept;
}

void merge_into(Codes& sample, Codes own, std::size_t capacity, const Ranks& ranks) {
  Jagged<std::uint32_t> all;
  ranks.gather(largest(std::move(own), capacity), all);
  const std::uint32_t floor = sample.empty() ? 0 : sample.front();
  if (sample.empty()) sample.push_back(floor);
  Codes added = largest(std::move(all.values), capacity), both;
  std::erase_if(added, [&](std::uint32_t code) { return code <= floor; });
  std::ranges::set_union(sample, added, std::back_inserter(both));
  sample = largest(std::move(both), capacity);
}

// The distinct codes of which the sample can tell.
Codes in_range(const Codes& sample, Codes codes) {
  std::erase_if(codes, [&](std::uint32_t code) { return code <= sample.front(); });
  std::ranges::sort(codes);
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return codes;
}

std::size_t copies_in(const Codes& sample, std::uint32_t code) {
  const auto [first, end] = std::equal_range(sample.begin(), sample.end(), code);
  return end - first;
}

// Chance is given twice its due, since the newest data is not quite like the rest.
double share_beyond_chance(double matches, double by_chance, double misses) {
  if (matches < 2 * by_chance + 3 * std::sqrt(by_chance) + 3) return 0;
  const double share = (matches - by_chance) / (matches - by_chance + misses);
  return share < kLeastShare ? 0 : share;
}

// How often rows match by chance shows when each is given the key of another.
template <class Key>
double keyed_share(const Codes& sample, const Jagged<Index>& rows, const Key& key) {
  const auto count = [&](std::size_t shift) {
    const Codes codes =
        in_range(sample, codes_of(rows, [&](std::size_t row) { return key((row + shift) % rows.size()); }));
    const auto is_match = [&](std::uint32_t code) { return copies_in(sample, code) > 0; };
    return std::pair<double, double>(std::ranges::count_if(codes, is_match), codes.size());
  };
  const auto [matches, tried] = count(0);
  const auto [false_matches, false_tried] = count(rows.size() / 2 + 1);
  return share_beyond_chance(matches, tried * false_matches / std::max(false_tried, 1.0), tried - matches);
}

// Common rows recur in any new data, so only those that training saw once count. By Good and Turing's rule,
// new data has 2 × N2 / N1 such rows for each that training never saw, where N1 rows were seen once and N2
// twice. Where short rows recur too often to tell anything, the longer ones may.
double plain_share(const Codes& sample, const Jagged<Index>& rows) {
  const Codes learned = in_range(sample, sample), tested = in_range(sample, codes_of(rows, no_key));
  for (std::uint32_t shortest = 0; shortest < kLengthClasses; ++shortest) {
    const auto by_copies = [&](const Codes& codes) {
      std::array<double, kMostCopies + 1> counts{};
      for (const std::uint32_t code : codes)
        counts[std::min(copies_in(sample, code), kMostCopies)] += code % kLengthClasses >= shortest ? 1 : 0;
      return counts;
    };
    const std::array seen = by_copies(learned), met = by_copies(tested);
    const double by_chance = (met[0] + 3) * (2 * seen[2] + 1) / (seen[1] + 1);
    if (const double share = share_beyond_chance(met[1], by_chance, met[0]); share > 0) return share;
  }
  return 0;
}

}  // namespace

void TrainingSketch::add(const Sequences& learned, const Parameters& parameters, const Ranks& ranks) {
  std::size_t weights = 0;
  for (const Parameter& parameter : parameters) weights += parameter.value.size();
  const std::size_t capacity = std::max(kLeastCapacity, weights / kWeightsPerCode);
  merge_into(plain_, codes_of(learned.rows, no_key), capacity, ranks);
  merge_into(named_, codes_of(learned.rows, name_key(learned)), capacity, ranks);
  if (!learned.start_times.empty())
    merge_into(timed_, codes_of(learned.rows, time_key(learned)), capacity, ranks);
}

std::optional<double> TrainingSketch::learned_share(const Sequences& test) const {
  if (plain_.empty() || named_.empty()) return std::nullopt;
  if (test.rows.empty()) return 0;
  // A bus drives the same route under the same name every week, so times alone decide where there are any.
  if (!timed_.empty() && !test.start_times.empty()) return keyed_share(timed_, test.rows, time_key(test));
  return std::max(keyed_share(named_, test.rows, name_key(test)), plain_share(plain_, test.rows));
}

void TrainingSketch::read(ModelReader& file) {
  if (!file.has_tensor("sketch.plain")) return;
  file.read("sketch.plain", plain_);
  file.read("sketch.named", named_);
  file.read("sketch.timed", timed_);
  for (const Codes* codes : {&plain_, &named_, &timed_}) {
    if (!std::ranges::is_sorted(*codes)) file.refuse_as_damaged("its sketch is out of order");
  }
}

void TrainingSketch::add_to(ModelWriter& file) const {
  if (plain_.empty()) return;
  file.add("sketch.plain", plain_);
  file.add("sketch.named", named_);
  file.add("sketch.timed", timed_);
}

}  // namespace onward
