// Optimiser steps.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/updates.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/key_tiles.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kLookAhead = 4;

// Moves the rows from `first_row` on, as many as the gradient has.
HWY_INLINE void adam_rows(AdamState state, std::size_t first_row, Matrix gradient, AdamStep step) {
  float *values = row_at(state.value, first_row), *means = row_at(state.mean, first_row),
        *squares = row_at(state.square, first_row);
  for_lanes(gradient.size(), [=](auto at) ONWARD_SIMD {
    auto value = at.load(values), mean = at.load(means), square = at.load(squares);
    maths::adam(value, mean, square, at.load(numbers(gradient)), step);
    at.store(values, value);
    at.store(means, mean);
    at.store(squares, square);
  });
}

HWY_INLINE void rms_prop_rows(float* values, float* squares, Matrix gradient, float scale, RmsPropStep step) {
  for_lanes(gradient.size(), [=](auto at) ONWARD_SIMD {
    auto value = at.load(values), square = at.load(squares);
    maths::rms_prop(value, square, scale * at.load(numbers(gradient)), step);
    at.store(values, value);
    at.store(squares, square);
  });
}

// Hands `body` a gradient a few rows at a time while fetching the state's next rows, and a share of
// `wanted_next`. Streams that are both read and written outrun the hardware's prefetcher, and a product
// cannot fetch ahead.
template <class Body>
void stream(std::size_t first_row, Matrix gradient, std::initializer_list<Matrix> state,
            std::span<const std::byte> wanted_next, const Body& body) {
  const std::size_t step = 64 / gradient.cols + 1, ahead = 1024 / gradient.cols + 1;
  const std::size_t share = wanted_next.size() / gradient.rows;
  for (std::size_t row = 0; row < gradient.rows; row += step) {
    const std::size_t count = std::min(step, gradient.rows - row);
    for (const Matrix& table : state)
      prefetch(row_at(table, first_row + row + ahead), count * table.cols * sizeof(float));
    prefetch(wanted_next.data() + row * share, count * share);
    body(first_row + row, gradient.slice(row, count));
  }
}

class Updates final : public UpdateKernels {
 public:
  explicit Updates(Precision precision) : precision_(precision) {}

  void rms_prop(Matrix value, Matrix square, const Gradient& gradient, Matrix square_norms,
                RmsPropStep step) const override {
    const float scale = scalar::clipping_scale(numbers(square_norms), square_norms.rows, step.largest_norm);
    for_each_piece(gradient, {value, square}, [=](std::size_t first_row, Matrix piece) ONWARD_SIMD {
      rms_prop_rows(row_at(value, first_row), row_at(square, first_row), piece, scale, step);
    });
  }

  void adam(AdamState state, const Gradient& gradient, AdamStep step) const override {
    for_each_piece(gradient, {state.value, state.mean, state.square},
                   [=](std::size_t first_row, Matrix piece)
                       ONWARD_SIMD { adam_rows(state, first_row, piece, step); });
  }

 private:
  // Calls `body(first_row, piece)` on pieces of the summed gradient. `state` is what the body will touch,
  // starting with the parameter.
  template <class Body>
  void for_each_piece(const Gradient& gradient, std::initializer_list<Matrix> state, const Body& body) const {
    const Matrix value = *state.begin();
    if (gradient.only_rows()) {
      for_rows(gradient.row_values,
               [=, rows = gradient.rows, values = gradient.row_values](std::size_t i) ONWARD_SIMD {
                 if (i + kLookAhead < rows.size()) {
                   for (const Matrix& table : state) prefetch_row(table, rows[i + kLookAhead]);
                 }
                 body(rows[i], values.slice(i, 1));
               });
    } else if (gradient.factored.weights == nullptr && gradient.rows.empty()) {
      parallel_for(value.rows, row_grain(value.cols), [&](Part part) HWY_ATTR {
        stream(part.begin, gradient.dense.slice(part.begin, part.size()), state, {}, body);
      });
    } else {
      parallel_for(tile_count(value), 1, [&](Part part) HWY_ATTR {
        // Backwards, because the softmax has left its last tiles in the cache and will next want its first.
        for (std::size_t tile = part.end; tile-- > part.begin;) {
          Scratch scratch;
          const Matrix piece = scratch.matrix(tile_of(value, tile).rows, value.cols);
          sum_tile(piece, gradient, tile);
          std::span<const std::byte> next;
          if (gradient.factored.weights != nullptr && tile > part.begin) {
            const Element element = element_of(precision_);
            next = {tile_weights(gradient.factored, tile - 1, element),
                    tile_weights(gradient.factored, tile, element)};
          }
          stream(tile * kKeyTile, piece, state, next, body);
        }
      });
    }
  }

  void sum_tile(Matrix piece, const Gradient& gradient, std::size_t tile) const {
    const std::size_t first = tile * kKeyTile;
    if (gradient.dense) std::copy_n(row_at(gradient.dense, first), piece.size(), numbers(piece));
    if (gradient.factored.weights != nullptr) {
      expand_tile({piece, static_cast<bool>(gradient.dense)}, gradient.factored, tile,
                  element_of(precision_));
    }
    for (std::size_t i = 0; i < gradient.rows.size(); ++i) {
      const std::size_t row = gradient.rows[i] - first;  // Wraps round for rows before the tile.
      if (row < piece.rows)
        put_scaled(row_at(piece, row), true, 1.0f, row_at(gradient.row_values, i), piece.cols);
    }
  }

  Precision precision_;
};

void add_to(Backend& backend) { backend.updates = std::make_unique<Updates>(backend.precision); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_updates)
#endif
