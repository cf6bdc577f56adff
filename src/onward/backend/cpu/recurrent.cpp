// The LSTM. Each thread takes whole sequences through every step, so steps need no barrier between them.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/recurrent.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kRowGrain = 64, kStepBlock = 96, kGradientBlock = 512;
// A step's product takes a multiple of this many rows, so few kernels are compiled. The spare results go
// unread.
constexpr std::size_t kRoundRows = 2;

std::size_t rounded(std::size_t rows) { return (rows + kRoundRows - 1) / kRoundRows * kRoundRows; }

template <class D>
HWY_INLINE Lanes<D> widen(Place<D> at, const float* array) {
  return at.load(array);
}

template <class D>
HWY_INLINE Lanes<D> widen(Place<D> at, const hwy::bfloat16_t* array) {
  const auto halves =
      hn::LoadU(hn::Rebind<std::uint16_t, D>(), reinterpret_cast<const std::uint16_t*>(array) + at.offset);
  return {hn::BitCast(D(), hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), halves)))};
}

template <class D, class T>
HWY_INLINE maths::LstmGates<Lanes<D>> load_gates(Place<D> at, const T* row, std::size_t width) {
  return {widen(at, row), widen(at, row + width), widen(at, row + 2 * width), widen(at, row + 3 * width)};
}

template <class D, class T>
HWY_INLINE void store_gates(Place<D> at, T* row, std::size_t width, maths::LstmGates<Lanes<D>> gates) {
  at.store(row, gates.input);
  at.store(row + width, gates.forget);
  at.store(row + 2 * width, gates.candidate);
  at.store(row + 3 * width, gates.output);
}

template <class T>
HWY_INLINE void copy_row(T* to, const float* from, std::size_t count) {
  for_lanes(count, [=](auto at) ONWARD_SIMD { at.store(to, at.load(from)); });
}

// One thread's sequences, longest first, so that those still running at any step are the first few. What it
// keeps for the way back is packed by step. T is the type of the products' factors.
template <class T>
class ThreadSequences {
 public:
  ThreadSequences(Part part, Pattern sequences, LstmInputs<Matrix> x, LstmMemory memory)
      : sequences_(sequences), x_(x), width_(x.weight.cols / 4), joined_(x.weight.rows) {
    for (Index i = 0; i < sequences.rows(); ++i) {
      if (sequences.begin(i) >= part.begin && sequences.begin(i) < part.end) order_.push_back(i);
    }
    const std::size_t first = (order_.empty() ? 0 : sequences.begin(order_[0])) + part.index * kRoundRows;
    inputs_ = reinterpret_cast<T*>(memory.inputs) + first * joined_;
    gates_ = reinterpret_cast<T*>(memory.gates) + first * 4 * width_;
    cells_ = row_at(memory.cells, first);

    std::ranges::stable_sort(order_, std::greater(), [&](Index i) { return sequences[i].size(); });
    for (std::size_t running = order_.size(); running > 0; --running) {
      while (steps() < sequences[order_[running - 1]].size()) starts_.push_back(starts_.back() + running);
    }
  }

  void forward(Matrix y, Matrix state) {
    const Operand weight = prepared(operand(x_.weight, kPrecision, scratch_));
    const Matrix products = scratch_.matrix(kStepBlock, 4 * width_);
    for (std::size_t step = 0; step < steps(); ++step) {
      for (std::size_t first = 0; first < running(step); first += kStepBlock) {
        const std::size_t count = std::min(kStepBlock, running(step) - first);
        for (std::size_t i = first; i < first + count; ++i) {
          fetch_ahead(x_.x, step, i);
          const float* h = step > 0 ? row_at(y, row_of(step - 1, i))
                           : state  ? row_at(state, order_[i])
                                    : zeros_.data();
          copy_row(inputs(step, i), row_at(x_.x, row_of(step, i)), x_.x.cols);
          copy_row(inputs(step, i) + x_.x.cols, h, width_);
        }
        gemm(numbers(products), {inputs(step, first), rounded(count), joined_, kElement}, weight);
        for (std::size_t i = first; i < first + count; ++i)
          cell(step, i, row_at(products, i - first), y, state);
      }
    }
  }

  void backward(LstmInputs<Destination> d_x, Matrix d_y) {
    const Operand weight = prepared(operand(x_.weight, kPrecision, scratch_).transposed());
    // Of the step after the current one, and zero for a sequence that has no such step.
    const Matrix d_inputs = scratch_.matrix(rounded(order_.size()), joined_);
    const Matrix d_cells = scratch_.matrix(order_.size(), width_);
    for (std::size_t step = steps(); step-- > 0;) {
      for (std::size_t i = running(step + 1); i < running(step); ++i) {
        std::fill_n(row_at(d_inputs, i), joined_, 0.0f);
        std::fill_n(row_at(d_cells, i), width_, 0.0f);
        if (!d_x.context.add) std::fill_n(row_at(d_x.context, order_[i]), 4 * width_, 0.0f);
      }
      for (std::size_t first = 0; first < running(step); first += kStepBlock) {
        const std::size_t count = std::min(kStepBlock, running(step) - first);
        for (std::size_t i = first; i < first + count; ++i) {
          fetch_ahead(d_y, step, i);
          cell_backward(step, i, row_at(d_y, row_of(step, i)), row_at(d_inputs, i) + x_.x.cols,
                        row_at(d_cells, i), row_at(d_x.context, order_[i]));
        }
        gemm(row_at(d_inputs, first), {gates(step, first), rounded(count), 4 * width_, kElement}, weight);
        for (std::size_t i = first; i < first + count; ++i)
          put_scaled(row_at(d_x.x, row_of(step, i)), d_x.x.add, 1.0f, row_at(d_inputs, i), x_.x.cols);
      }
    }
    weight_gradient(d_x.weight);
  }

 private:
  static constexpr bool kExact = std::is_same_v<T, float>;
  static constexpr Precision kPrecision = kExact ? Precision::kFp32 : Precision::kBf16;
  static constexpr Element kElement = kExact ? Element::kFp32 : Element::kBf16;

  std::size_t steps() const { return starts_.size() - 1; }
  std::size_t running(std::size_t step) const {
    return step < steps() ? starts_[step + 1] - starts_[step] : 0;
  }
  std::size_t row_of(std::size_t step, std::size_t i) const { return sequences_.begin(order_[i]) + step; }
  T* inputs(std::size_t step, std::size_t i) const { return inputs_ + (starts_[step] + i) * joined_; }
  T* gates(std::size_t step, std::size_t i) const { return gates_ + (starts_[step] + i) * 4 * width_; }
  float* cells(std::size_t step, std::size_t i) const { return cells_ + (starts_[step] + i) * width_; }

  // A step's rows lie far apart, which the processor cannot foresee.
  void fetch_ahead(Matrix matrix, std::size_t step, std::size_t i) const {
    if (i + 2 < running(step)) prefetch_row(matrix, row_of(step, i + 2));
  }

  Operand prepared(Operand weight) {
    return steps() > 1 ? pack(weight, scratch_.array<std::byte>(packed_bytes(weight))) : weight;
  }

  void cell(std::size_t step, std::size_t i, const float* product, Matrix y, Matrix state) const {
    const std::size_t width = width_;
    const float* context = row_at(x_.context, order_[i]);
    const float* before = step > 0 ? cells(step - 1, i)
                          : state  ? row_at(state, order_[i]) + width
                                   : zeros_.data();
    float *c = cells(step, i), *h = row_at(y, row_of(step, i));
    T* kept = gates(step, i);
    fetch_ahead(y, step, i);
    // As one loop, each vector's chain of exponentials would be too long to overlap with the next one's.
    for_lanes(width, [=](auto at) ONWARD_SIMD {
      const auto opened = maths::lstm_gates(load_gates(at, product, width) + load_gates(at, context, width));
      store_gates(at, kept, width, opened);
      at.store(c, maths::lstm_cell(opened, at.load(before)));
      at.store(h, opened.output);
    });
    for_lanes(width, [=](auto at) ONWARD_SIMD { at.store(h, maths::lstm_output(at.load(h), at.load(c))); });
    if (!state || i < running(step + 1)) return;
    copy_row(row_at(state, order_[i]), h, width);
    copy_row(row_at(state, order_[i]) + width, c, width);
  }

  // Replaces the kept gates by their gradient.
  void cell_backward(std::size_t step, std::size_t i, const float* d_y, const float* d_h, float* d_c,
                     float* d_context) const {
    const std::size_t width = width_;
    const float *before = step > 0 ? cells(step - 1, i) : zeros_.data(), *c = cells(step, i);
    T* kept = gates(step, i);
    for_lanes(width, [=](auto at) ONWARD_SIMD {
      const auto slopes = maths::lstm_backward(at.load(d_y) + at.load(d_h), at.load(d_c),
                                               load_gates(at, kept, width), at.load(before), at.load(c));
      store_gates(at, kept, width, slopes.gates);
      store_gates(at, d_context, width, load_gates(at, d_context, width) + slopes.gates);
      at.store(d_c, slopes.c);
    });
  }

  void weight_gradient(Destination d_weight) const {
    if (order_.empty() && !d_weight.add) std::fill_n(numbers(d_weight), d_weight.size(), 0.0f);
    const Operand all_inputs{inputs_, starts_.back(), joined_, kElement};
    const Operand d_gates{gates_, starts_.back(), 4 * width_, kElement};
    for_each_block(0, starts_.back(), kGradientBlock, [&](std::size_t first, std::size_t count) {
      gemm(numbers(d_weight), all_inputs.slice(first, count).transposed(), d_gates.slice(first, count),
           d_weight.add || first > 0);
    });
  }

  Pattern sequences_;
  LstmInputs<Matrix> x_;
  std::size_t width_, joined_;
  std::vector<Index> order_;
  std::vector<std::size_t> starts_{0};  // Of each step's packed rows.
  std::vector<float> zeros_ = std::vector<float>(width_);
  T *inputs_, *gates_;
  float* cells_;
  Scratch scratch_;
};

template <class T>
class Recurrent final : public RecurrentKernels {
 public:
  LstmMemory lstm(Matrix y, Pattern sequences, LstmInputs<Matrix> x, Matrix state,
                  Arena& arena) const override {
    const std::size_t rows = y.rows + part_count(y.rows, kRowGrain) * kRoundRows;
    const LstmMemory memory{arena.bytes(rows * x.weight.rows * sizeof(T)),
                            arena.bytes(rows * x.weight.cols * sizeof(T)), arena.matrix(rows, y.cols)};
    parallel_for(y.rows, kRowGrain, [&](Part part) HWY_ATTR {
      ThreadSequences<T>(part, sequences, x, memory).forward(y, state);
    });
    return memory;
  }

  void lstm_backward(LstmInputs<Destination> d_x, Matrix d_y, Pattern sequences, LstmInputs<Matrix> x,
                     LstmMemory memory) const override {
    sum_in_parts(d_x.weight, d_y.rows, kRowGrain, [&](Part part, Destination d_weight) HWY_ATTR {
      ThreadSequences<T>(part, sequences, x, memory).backward({d_x.x, d_x.context, d_weight}, d_y);
    });
  }
};

void add_to(Backend& backend) {
  if (backend.precision == Precision::kFp32) {
    backend.recurrent = std::make_unique<Recurrent<float>>();
  } else {
    backend.recurrent = std::make_unique<Recurrent<hwy::bfloat16_t>>();
  }
}

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_recurrent)
#endif
