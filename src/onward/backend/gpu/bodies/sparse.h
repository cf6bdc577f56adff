#pragma once

#include "onward/backend/gpu/bodies/places.h"

// Bodies that sum chosen rows. None uses an atomic sum, so all are reproducible.
namespace onward::gpu {

// Loads several terms before it adds them, so that their trips to memory overlap.
template <class Numbers, class Term>
ONWARD_PORTABLE Numbers sum_terms(std::size_t begin, std::size_t end, const Term& term) {
  Numbers sum{};
  for (; begin + 4 <= end; begin += 4) {
    const Numbers a = term(begin), b = term(begin + 1), c = term(begin + 2), d = term(begin + 3);
    sum = sum + ((a + b) + (c + d));
  }
  for (; begin < end; ++begin) sum = sum + term(begin);
  return sum;
}

// A sum of many rows is cut into pieces of so many, each with its own threads.
inline constexpr Count kPieceRows = 16;

// Where the pieces of long sums meet: a row of shares for each piece, and a row of counters for each sum.
struct Shares {
  float* numbers;
  Staged<Count> counters;

  struct Piece {
    Count sum, first, count, own;  // The numbers of its sum, of that sum's pieces, and of itself.
  };

  template <class Warp, int kCount>
  ONWARD_PORTABLE void add(const Warp& warp, Grid grid, Piece piece, Place<kCount> at, Pack<kCount> share,
                           scalar::Sink y) const {
    const auto row = [&](std::size_t i) { return numbers + i * grid.cols; };
    at.store(row(piece.own), share);
    if (warp.count(warp(counters) + piece.sum * grid.places_in_row() + at.number()) < piece.count) return;
    at.put(y, sum_terms<Pack<kCount>>(piece.first, piece.first + piece.count,
                                      [&](std::size_t i) { return at.load(row(i)); }));
  }
};

struct Gather {
  Grid grid;
  Out y;
  Lists lists;
  const float* weights;
  In x;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto at) {
      const scalar::Entries entries = lists.entries(warp, row);
      const Count* columns = warp(lists.columns);
      const float mean = 1.0f / static_cast<Count>(entries.end - entries.begin);
      at.put(y[row],
             sum_terms<typename decltype(at)::Numbers>(entries.begin, entries.end, [&](std::size_t entry) {
               return (weights != nullptr ? weights[entry] : mean) * at.load(x[columns[entry]]);
             }));
    });
  }
};

// A gather by the transposed pattern. The grid has a row for each of y's, and then one for each piece of
// those that have many terms.
struct Scatter {
  struct Term {
    Count row;
    Count weight;  // Its place among the weights, or with none, how many terms share the row.
  };
  struct Piece {
    Count row;
    Shares::Piece among;
  };
  Grid grid;
  Count rows;
  Out y;
  Staged<const Count> offsets;
  Staged<const Term> terms;
  Staged<const Piece> pieces;
  Shares shares;
  const float* weights;
  In x;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t i, auto at) {
      const bool whole = i < rows;
      const Piece piece = whole ? Piece{static_cast<Count>(i), {}} : warp(pieces)[i - rows];
      const Count begin = warp(offsets)[piece.row] + (piece.among.own - piece.among.first) * kPieceRows;
      const Count end = warp(offsets)[piece.row + 1];
      if (whole && (end - begin > kPieceRows || (begin == end && y.add))) return;
      const auto sum = sum_terms<typename decltype(at)::Numbers>(
          begin, least(end, begin + kPieceRows), [&](std::size_t k) {
            const Term term = warp(terms)[k];
            return (weights != nullptr ? weights[term.weight] : 1.0f / term.weight) * at.load(x[term.row]);
          });
      whole ? at.put(y[piece.row], sum) : shares.add(warp, grid, piece.among, at, sum, y[piece.row]);
    });
  }
};

// The grid has a row for each piece.
struct SumRows {
  Grid grid;
  Count rows, piece_rows;
  Out y;
  Shares shares;
  In x;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t i, auto at) {
      const Count piece = i;
      const auto sum =
          sum_terms<typename decltype(at)::Numbers>(piece * piece_rows, least(rows, (piece + 1) * piece_rows),
                                                    [&](std::size_t row) { return at.load(x[row]); });
      shares.add(warp, grid, {0, 0, grid.rows, piece}, at, sum, y[0]);
    });
  }
};

// Adds each row of x to its own row of y.
struct AddRows {
  Grid grid;
  Out y;
  Staged<const Count> rows;
  In x;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t i, auto at) { at.put(y[warp(rows)[i]], at.load(x[i])); });
  }
};

// A task is an entry.
struct Dots {
  Out y;
  Staged<const Count> rows, columns;
  In a, b;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t entry) const {
    const float product = dot(warp, a[warp(rows)[entry]], b[warp(columns)[entry]], a.stride);
    warp.each(1, [&](Count) { y[0].put(entry, product); });
  }
};

}  // namespace onward::gpu
