#pragma once

#include "onward/backend/gpu/bodies/places.h"

// The LSTM's recurrence, in one launch for all steps. A launch for each product would take longer than the
// work.
//
// Sequences go in groups of 16, and the cells in slices of 16. A block of threads takes one slice of one
// group, a thread for each cell, and keeps that slice's weights at hand. In each step it passes its tiles to
// the group's other blocks, waits for theirs, multiplies them all by its weights, and advances its cells.
namespace onward::gpu {

inline constexpr Count kSide = 16, kTile = kSide * kSide, kGates = 4;

struct Sequence {
  Count number, first_row, length;
};

struct Recurrence {
  Count width, count;
  Staged<const Sequence> sequences;  // Longest first.
  Staged<Count> arrivals;            // A counter for each group.
  Operand weights;                   // As ToTiles writes them.
  Operand passed;                    // For each group, the tiles of even and of odd steps.

  ONWARD_PORTABLE Count slices() const { return pieces_of(width, kSide); }
  ONWARD_PORTABLE Count groups() const { return pieces_of(count, kSide); }
  ONWARD_PORTABLE std::size_t weights_of_slice() const { return std::size_t{slices()} * kGates * kTile; }
};

// One thread's part in a recurrence.
template <class Body>
class Cell {
 public:
  ONWARD_PORTABLE Cell(const Body& body, std::byte* staged, Count group, Count slice, Count thread)
      : body_(body), group_(group), slice_(slice), thread_(thread), unit_(slice * kSide + thread % kSide) {
    const Sequence* sequences = body.recurrence.sequences.in(staged) + group * kSide;
    steps_ = sequences[0].length;
    if (group * kSide + thread / kSide >= body.recurrence.count || unit_ >= body.recurrence.width) return;
    sequence_ = sequences[thread / kSide];
    carry_ = body.start(sequence_, unit_);
  }

  ONWARD_PORTABLE Count steps() const { return steps_; }
  // The tiles that a step multiplies: how many, and where they start.
  ONWARD_PORTABLE Count depth() const { return body_.recurrence.slices() * Body::kPassed; }
  ONWARD_PORTABLE std::size_t first_passed(Count step) const {
    return std::size_t{2 * group_ + step % 2} * depth() * kTile;
  }

  ONWARD_PORTABLE void pass(Count step) const {
    const Pack<Body::kPassed> values = carry_.passed();
    for (Count i = 0; i < Body::kPassed; ++i)
      body_.recurrence.passed.store(first_passed(step) + (slice_ * Body::kPassed + i) * kTile + thread_,
                                    Pack<1>{{values.at[i]}});
  }
  // What needs no other block is loaded while this one waits.
  ONWARD_PORTABLE void fetch(Count step) {
    if (step < sequence_.length) fetched_ = body_.fetch(sequence_, step, unit_);
  }
  // Its own elements of the product, where tensor cores do not work them out.
  ONWARD_PORTABLE Pack<Body::kSums> multiply(Count step, Operand weights) const {
    Pack<Body::kSums> sums{};
    for (Count tile = 0; tile < depth(); ++tile) {
      for (Count k = 0; k < kSide; ++k) {
        const float passed =
            body_.recurrence.passed[first_passed(step) + tile * kTile + thread_ / kSide * kSide + k];
        for (Count i = 0; i < Body::kSums; ++i)
          sums.at[i] += passed * weights[(tile * Body::kSums + i) * kTile + thread_ % kSide * kSide + k];
      }
    }
    return sums;
  }
  ONWARD_PORTABLE void advance(Count step, Pack<Body::kSums> sums) {
    if (step < sequence_.length) body_.advance(carry_, fetched_, sums, sequence_, step, unit_);
    if (step + 1 == sequence_.length) body_.finish(carry_, sequence_, unit_);
  }

 private:
  const Body& body_;
  Count group_, slice_, thread_, unit_, steps_;
  Sequence sequence_{};
  typename Body::Carry carry_{};
  typename Body::Fetched fetched_{};
};

using Gates = maths::LstmGates<float>;

ONWARD_PORTABLE Gates load_gates(const float* all, std::size_t row, Count width, Count unit) {
  const float* own = all + row * kGates * width + unit;
  return {own[0], own[width], own[2 * width], own[3 * width]};
}

ONWARD_PORTABLE void put_gates(scalar::Sink all, std::size_t row, Count width, Count unit, Gates gates) {
  const std::size_t own = row * kGates * width + unit;
  all.put(own, gates.input);
  all.put(own + width, gates.forget);
  all.put(own + 2 * width, gates.candidate);
  all.put(own + 3 * width, gates.output);
}

// `gates` come as the products with x, and are left opened. `before` gets the h that each step started from.
struct LstmForward {
  static constexpr int kPassed = 1, kSums = kGates;
  struct Carry {
    Gates context;
    float h, c;
    ONWARD_PORTABLE Pack<kPassed> passed() const { return {{h}}; }
  };
  using Fetched = Gates;

  Recurrence recurrence;
  float *y, *gates, *cells, *before, *state;
  const float* context;

  ONWARD_PORTABLE float* state_of(Sequence sequence, Count unit) const {
    return state + std::size_t{sequence.number} * 2 * recurrence.width + unit;
  }
  ONWARD_PORTABLE Carry start(Sequence sequence, Count unit) const {
    const Gates own = load_gates(context, sequence.number, recurrence.width, unit);
    if (state == nullptr) return {own, 0, 0};
    return {own, state_of(sequence, unit)[0], state_of(sequence, unit)[recurrence.width]};
  }
  ONWARD_PORTABLE Fetched fetch(Sequence sequence, Count step, Count unit) const {
    return load_gates(gates, sequence.first_row + step, recurrence.width, unit);
  }
  ONWARD_PORTABLE void advance(Carry& carry, Fetched by_x, Pack<kSums> by_h, Sequence sequence, Count step,
                               Count unit) const {
    const std::size_t row = sequence.first_row + step, at = row * recurrence.width + unit;
    const Gates opened =
        maths::lstm_gates(by_x + Gates{by_h.at[0], by_h.at[1], by_h.at[2], by_h.at[3]} + carry.context);
    put_gates({gates, false}, row, recurrence.width, unit, opened);
    before[at] = carry.h;
    cells[at] = carry.c = maths::lstm_cell(opened, carry.c);
    y[at] = carry.h = maths::lstm_output(opened.output, carry.c);
  }
  ONWARD_PORTABLE void finish(const Carry& carry, Sequence sequence, Count unit) const {
    if (state == nullptr) return;
    state_of(sequence, unit)[0] = carry.h;
    state_of(sequence, unit)[recurrence.width] = carry.c;
  }
};

// Each sequence starts from its own end. It replaces the opened gates by their gradient.
struct LstmBackward {
  static constexpr int kPassed = kGates, kSums = 1;
  struct Carry {
    Gates d_gates, d_context;
    float d_c;
    ONWARD_PORTABLE Pack<kPassed> passed() const {
      return {{d_gates.input, d_gates.forget, d_gates.candidate, d_gates.output}};
    }
  };
  struct Fetched {
    Gates gates;
    float before, c, d_y;
  };

  Recurrence recurrence;
  scalar::Sink d_context;
  float* gates;
  const float *cells, *d_y;

  static ONWARD_PORTABLE std::size_t row_of(Sequence sequence, Count step) {
    return sequence.first_row + sequence.length - 1 - step;
  }
  ONWARD_PORTABLE Carry start(Sequence /*sequence*/, Count /*unit*/) const { return {}; }
  ONWARD_PORTABLE Fetched fetch(Sequence sequence, Count step, Count unit) const {
    const std::size_t row = row_of(sequence, step), at = row * recurrence.width + unit;
    return {load_gates(gates, row, recurrence.width, unit),
            row > sequence.first_row ? cells[at - recurrence.width] : 0, cells[at], d_y[at]};
  }
  ONWARD_PORTABLE void advance(Carry& carry, Fetched x, Pack<kSums> d_h, Sequence sequence, Count step,
                               Count unit) const {
    const auto slopes = maths::lstm_backward(x.d_y + d_h.at[0], carry.d_c, x.gates, x.before, x.c);
    put_gates({gates, false}, row_of(sequence, step), recurrence.width, unit, slopes.gates);
    carry = {slopes.gates, carry.d_context + slopes.gates, slopes.c};
  }
  ONWARD_PORTABLE void finish(const Carry& carry, Sequence sequence, Count unit) const {
    put_gates(d_context, sequence.number, recurrence.width, unit, carry.d_context);
  }
};

// Cuts the weights of h into tiles: for each slice, then each other slice, then each gate. A tile has a row
// for each of the slice's own cells. The grid has a row for each tile.
struct ToTiles {
  Grid grid;
  Operand tiles;
  In weights;
  Count width;
  bool backward;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    const Count slices = pieces_of(width, kSide);
    grid.run(warp, task, [&](std::size_t row, auto at) {
      const Count tile = row, gate = tile % kGates, own = tile / kGates / slices * kSide + at.col / kSide;
      tiles.store(row * kTile + at.col, decltype(at)::Numbers::of([&](int i) {
                    const Count other = tile / kGates % slices * kSide + at.col % kSide + i;
                    if (own >= width || other >= width) return 0.0f;
                    return backward ? weights[own][gate * width + other] : weights[other][gate * width + own];
                  }));
    });
  }
};

}  // namespace onward::gpu
