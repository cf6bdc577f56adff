#pragma once

#include "onward/backend/gpu/bodies/places.h"

// What lies between the products of a softmax over a catalogue, and of a search of it.
namespace onward::gpu {

// Rules out a query's excluded keys from `begin` up to `end`.
template <class Warp>
ONWARD_PORTABLE void exclude(const Warp& warp, Lists excluded, std::size_t query, float* logits, Count begin,
                             Count end) {
  if (warp(excluded.columns) == nullptr) return;
  const scalar::Entries entries = excluded.entries(warp, query);
  warp.each(entries.end - entries.begin, [&](Count i) {
    const Count key = warp(excluded.columns)[entries.begin + i];
    if (key >= begin && key < end) logits[key] = scalar::kNever;
  });
}

// Makes x an operand as large as the grid, padded with zeros. With `over`, each row is scaled by times /
// over.
struct ToOperand {
  Grid grid;
  Operand y;
  In x;
  Count rows;
  const float *times = nullptr, *over = nullptr;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto at) {
      const float scale = over != nullptr && row < rows ? times[row] / over[row] : 1;
      y.store(row * grid.cols + at.col, decltype(at)::Numbers::of([&](int i) {
                return row < rows && at.col + i < x.stride ? scale * x[row][at.col + i] : 0;
              }));
    });
  }
};

// y = x × times / over, with one of each of those for a row.
struct ScaleRows {
  Grid grid;
  Out y;
  In x;
  const float *times, *over;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task,
             [&](std::size_t row, auto at) { at.put(y[row], times[row] / over[row] * at.load(x[row])); });
  }
};

// Turns logits into weights and their logarithmic sum. A task is a run of one query's keys. The padding of
// both queries and keys gets the weight zero.
struct Weigh {
  static constexpr Count kRun = 1024;
  struct Share {
    float total, peak;
  };
  Count queries, keys, padded_keys;
  float *y, *totals, *logits;
  Operand weights;
  const float* bias;
  Lists excluded;
  Share* shares;
  Staged<Count> counters;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    const Count runs = pieces_of(padded_keys, kRun), query = task / runs;
    const Count begin = task % runs * kRun, end = least(padded_keys, begin + kRun);
    if (query >= queries) {
      return warp.each((end - begin) / 4,
                       [&](Count i) { weights.store(start_of(query) + begin + 4 * i, Pack<4>{}); });
    }
    exclude(warp, excluded, query, logits + start_of(query), begin, end);
    const Share own = weigh(warp, query, begin, end, 0);
    if (!is_last(warp, warp(counters) + query, runs, [&] { shares[task] = own; })) return;

    const Share all = join(warp, runs, [&](Count run) { return shares[std::size_t{query} * runs + run]; });
    const float shift = std::isfinite(all.peak) && std::abs(all.peak) > scalar::kSafeLogit ? all.peak : 0;
    const float total = shift == 0 ? all.total : weigh(warp, query, 0, padded_keys, shift).total;
    warp.each(1, [&](Count) {
      y[query] = shift + std::log(total);
      totals[query] = total == 0 ? 1 : total;
    });
  }

  ONWARD_PORTABLE std::size_t start_of(Count query) const { return std::size_t{query} * padded_keys; }

  template <class Warp, class Term>
  static ONWARD_PORTABLE Share join(const Warp& warp, Count count, const Term& term) {
    return warp.reduce(count, Share{0, scalar::kNever}, term,
                       [](Share a, Share b) { return Share{a.total + b.total, std::fmax(a.peak, b.peak)}; });
  }

  template <class Warp>
  ONWARD_PORTABLE Share weigh(const Warp& warp, Count query, Count begin, Count end, float shift) const {
    return join(warp, (end - begin) / 4, [&](Count i) {
      const Place<4> at{begin + 4 * i};
      const Pack<4> products = at.load(logits + start_of(query));
      Share share{0, scalar::kNever};
      weights.store(start_of(query) + at.col, products.of([&](int k) {
        if (at.col + k >= keys) return 0.0f;
        const float logit = products.at[k] + (bias != nullptr ? bias[at.col + k] : 0),
                    weight = std::exp(logit - shift);
        share = {share.total + weight, std::fmax(share.peak, logit)};
        return weight;
      }));
      return share;
    });
  }
};

// Takes the best k of each query's scores. A task finds the best of one run of them. The last task of a query
// then takes the best of those k times, and each time looks through only that run again.
struct Select {
  struct Found {
    float score;
    Count row;
  };
  Count rows, run_length, k;
  float* scores;
  Lists excluded;
  Staged<const std::uint8_t> allowed;
  Found *leaders, *best;  // A list that is short ends with the score kNever.
  Staged<Count> counters;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    const Count runs = pieces_of(rows, run_length);
    const std::size_t query = task / runs;
    float* own_scores = scores + query * rows;
    Found* own_leaders = leaders + query * runs;
    const auto leader_of = [&](Count run) {
      const Count first = run * run_length;
      return best_of(warp, least(rows - first, run_length), [&](Count i) {
        const bool passes = warp(allowed) == nullptr || warp(allowed)[first + i] != 0;
        return Found{passes ? own_scores[first + i] : scalar::kNever, first + i};
      });
    };
    const Count run = task % runs;
    exclude(warp, excluded, query, own_scores, run * run_length, (run + 1) * run_length);
    const Found leader = leader_of(run);
    if (!is_last(warp, warp(counters) + query, runs, [&] { own_leaders[run] = leader; })) return;

    for (Count rank = 0; rank < k; ++rank) {
      const Found taken = best_of(warp, runs, [&](Count i) { return own_leaders[i]; });
      warp.each(1, [&](Count) {
        best[query * k + rank] = taken;
        own_scores[taken.row] = scalar::kNever;
      });
      if (taken.score == scalar::kNever) return;
      const Found next = leader_of(taken.row / run_length);
      warp.each(1, [&](Count) { own_leaders[taken.row / run_length] = next; });
    }
  }

  // Ties go to the lower row.
  template <class Warp, class Term>
  static ONWARD_PORTABLE Found best_of(const Warp& warp, Count count, const Term& term) {
    return warp.reduce(count, Found{scalar::kNever, 0}, term, [](Found a, Found b) {
      return b.score > a.score || (b.score == a.score && b.row < a.row) ? b : a;
    });
  }
};

}  // namespace onward::gpu
