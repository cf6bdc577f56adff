// Products of a batch of rows with a layer's weights. Each thread takes a share of the rows.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/dense.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kBlock = 256, kRowGrain = 16;

// oneDNN compiles a kernel for each shape, so a block is padded to one of a few heights. That beats several
// exact calls, each of which packs the weights again and runs code that has left the cache.
std::size_t padded_height(std::size_t rows) {
  return rows <= 16 ? (rows + 3) / 4 * 4 : (rows + 15) / 16 * 16;
}

Operand padded_operand(Matrix x, Precision precision, Scratch& scratch) {
  const std::size_t height = padded_height(x.rows), row_bytes = x.cols * size_of(element_of(precision));
  auto* room = scratch.array<std::byte>(height * row_bytes);
  Operand padded = operand(x, precision, reinterpret_cast<hwy::bfloat16_t*>(room));
  if (height == x.rows) return padded;
  if (padded.data != room) std::memcpy(room, padded.data, x.rows * row_bytes);
  std::memset(room + x.rows * row_bytes, 0, (height - x.rows) * row_bytes);
  return {room, height, x.cols, padded.element};
}

class Dense final : public DenseKernels {
 public:
  explicit Dense(Precision precision) : precision_(precision) {}

  void multiply(Destination y, Matrix x, Matrix w, Matrix bias) const override {
    product(y, x, w, false, bias);
  }

  void multiply_transposed(Destination y, Matrix x, Matrix w) const override { product(y, x, w, true, {}); }

  void sum_outer_products(Destination y, Matrix a, Matrix b) const override {
    sum_in_parts(y, a.rows, 2 * kRowGrain, [&](Part part, Destination share) {
      for (std::size_t first = part.begin; first < part.end; first += kBlock) {
        const std::size_t count = std::min(kBlock, part.end - first);
        Scratch scratch;
        gemm(numbers(share), padded_operand(a.slice(first, count), precision_, scratch).transposed(),
             padded_operand(b.slice(first, count), precision_, scratch), share.add || first > part.begin);
      }
    });
  }

  void sum_rows(Destination y, Matrix x) const override {
    sum_in_parts(y, x.rows, row_grain(x.cols), [&](Part part, Destination share) HWY_ATTR {
      for (std::size_t row = part.begin; row < part.end; ++row) {
        put_scaled(numbers(share), share.add || row > part.begin, 1.0f, row_at(x, row), x.cols);
      }
    });
  }

 private:
  void product(Destination y, Matrix x, Matrix w, bool transposed, Matrix bias) const {
    parallel_for(x.rows, kRowGrain, [&](Part part) HWY_ATTR {
      Scratch outer;
      const Operand plain = operand(w, precision_, outer), weights = transposed ? plain.transposed() : plain;
      for (std::size_t first = part.begin; first < part.end; first += kBlock) {
        const std::size_t count = std::min(kBlock, part.end - first);
        Scratch scratch;
        const Operand rows = padded_operand(x.slice(first, count), precision_, scratch);
        const Matrix result = scratch.matrix(rows.rows, y.cols);
        gemm(numbers(result), rows, weights, false, numbers(bias));
        put_scaled(row_at(y, first), y.add, 1.0f, numbers(result), count * y.cols);
      }
    });
  }

  Precision precision_;
};

void add_to(Backend& backend) { backend.dense = std::make_unique<Dense>(backend.precision); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_dense)
#endif
