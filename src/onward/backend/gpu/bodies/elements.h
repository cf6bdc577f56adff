#pragma once

#include "onward/backend/gpu/bodies/places.h"

// Bodies that treat each number or each row alone.
namespace onward::gpu {

struct Upload {
  Grid grid;
  Out y;
  Staged<const float> values;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task,
             [&](std::size_t row, auto at) { at.put(y[row], at.load(warp(values) + row * grid.cols)); });
  }
};

// y = f(a, b), where an input that is none counts as zero. For a gradient, a is d_y.
struct Map {
  enum Function : Count {
    kAdd,
    kSigmoid,
    kSigmoidBackward,
    kRelu,
    kReluBackward,
    kLogarithm,
    kLogarithmBackward
  };
  Grid grid;
  Function function;
  Out y;
  In a{}, b{};

  ONWARD_PORTABLE float of(float first, float second) const {
    switch (function) {
      case kSigmoid:
        return maths::sigmoid(first);
      case kSigmoidBackward:
        return first * maths::sigmoid_slope(second);
      case kRelu:
        return first > 0 ? first : 0;
      case kReluBackward:
        return second > 0 ? first : 0;
      case kLogarithm:
        return scalar::logarithm(first);
      case kLogarithmBackward:
        return scalar::logarithm_backward(first, second);
      default:
        return first + second;
    }
  }

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto at) {
      using Numbers = typename decltype(at)::Numbers;
      const Numbers first = a.numbers != nullptr ? at.load(a[row]) : Numbers{};
      const Numbers second = b.numbers != nullptr ? at.load(b[row]) : Numbers{};
      at.put(y[row], Numbers::of([&](int i) { return of(first.at[i], second.at[i]); }));
    });
  }
};

struct Dropout {
  Grid grid;
  Out y;
  In x;
  scalar::DropoutRule rule;
  Staged<const Count> row_names;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto at) {
      const Count first = (warp(row_names) != nullptr ? warp(row_names)[row] : row) * grid.cols + at.col;
      const auto kept = rule.scale * at.load(x[row]);
      at.put(y[row], kept.of([&](int i) {
        return static_cast<std::int32_t>(maths::dropout_bits<Count>(first + i, rule.key)) < rule.threshold
                   ? 0
                   : kept.at[i];
      }));
    });
  }
};

// A task is a row. With a d_y, it puts the gradient.
struct Normalise {
  Out y;
  In x, d_y;
  float length;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t row) const {
    const float square = dot(warp, x[row], x[row], x.stride) + scalar::kLeastSquare,
                scale = length / std::sqrt(square);
    const bool backward = d_y.numbers != nullptr;
    const float along = backward ? dot(warp, x[row], d_y[row], x.stride) / square : 0;
    const Grid places(1, x.stride);
    for (std::size_t part = 0; part < places.tasks(); ++part) {
      places.run(warp, part, [&](std::size_t, auto at) {
        at.put(y[row], scale * (backward ? at.load(d_y[row]) - along * at.load(x[row]) : at.load(x[row])));
      });
    }
  }
};

struct SumOfSquares {
  static constexpr std::size_t kPiece = 2048;
  Total total;
  const float* x;
  std::size_t size;
  bool wide;  // Whether x is aligned for it.

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    const float* piece = x + task * kPiece;
    const Count count = least(size - task * kPiece, std::size_t{kPiece});
    total.add(warp, task, wide ? dot(warp, piece, piece, count) : sum_of(warp, count, [&](Count i) {
                return piece[i] * piece[i];
              }));
  }
};

struct GruRows {
  In input_gates, state_gates, state;

  template <int kCount>
  ONWARD_PORTABLE maths::GruGates<Pack<kCount>> gates(Place<kCount> at, const float* row) const {
    return {at.load(row), (at + state.stride).load(row), (at + 2 * state.stride).load(row)};
  }
};

struct Gru {
  Grid grid;
  Out y;
  GruRows x;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto at) {
      const auto gates = maths::gru_gates(x.gates(at, x.input_gates[row]), x.gates(at, x.state_gates[row]));
      at.put(y[row], maths::gru_output(gates, at.load(x.state[row])));
    });
  }
};

struct GruBackward {
  Grid grid;
  Out d_input_gates, d_state_gates, d_state;
  In d_y;
  GruRows x;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto at) {
      const auto slopes = maths::gru_backward(at.load(d_y[row]), x.gates(at, x.input_gates[row]),
                                              x.gates(at, x.state_gates[row]), at.load(x.state[row]));
      const auto put_gates = [&](scalar::Sink d_gates, auto gates) {
        at.put(d_gates, gates.reset);
        (at + grid.cols).put(d_gates, gates.update);
        (at + 2 * grid.cols).put(d_gates, gates.candidate);
      };
      put_gates(d_input_gates[row], slopes.input);
      put_gates(d_state_gates[row], slopes.state);
      at.put(d_state[row], slopes.h);
    });
  }
};

}  // namespace onward::gpu
