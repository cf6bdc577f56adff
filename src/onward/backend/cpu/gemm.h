#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "onward/backend/backend.h"

// Matrix products on the calling thread. The kernels share out the work themselves, so that what one
// thread has multiplied is still in its cache for the next step.
namespace onward::cpu {

struct CpuFeatures {
  bool avx512, bf16;
  bool exact_int8;  // Without VNNI, a sum of two int8 products saturates at 16 bits.
};
const CpuFeatures& features();

enum class Element : std::uint8_t { kFp32, kBf16, kUint8, kInt8 };
enum class Layout : std::uint8_t { kRows, kColumns, kPacked };

inline Element element_of(Precision precision) {
  return precision == Precision::kBf16 ? Element::kBf16 : Element::kFp32;
}
inline std::size_t size_of(Element element) {
  return element == Element::kFp32 ? 4 : element == Element::kBf16 ? 2 : 1;
}

// A dense factor of a product.
struct Operand {
  const void* data;
  std::size_t rows, cols;
  Element element;
  Layout layout = Layout::kRows;

  Operand transposed() const {
    return {data, cols, rows, element, layout == Layout::kRows ? Layout::kColumns : Layout::kRows};
  }
  // Of a row-major operand.
  Operand slice(std::size_t first_row, std::size_t count) const {
    return {static_cast<const std::byte*>(data) + first_row * cols * size_of(element), count, cols, element};
  }
};

// c = a b + bias (+ c if `add`), with c row-major: fp32, or int32 for integer factors.
// The first product of each shape compiles a kernel, so cut varying sizes with for_each_block.
void gemm(void* c, Operand a, Operand b, bool add = false, const float* bias = nullptr);

// A right-hand factor that is used many times is faster in oneDNN's own layout.
std::size_t packed_bytes(Operand b, Layout layout = Layout::kPacked);
Operand pack(Operand b, void* room, Layout layout = Layout::kPacked);

// Calls `body(first, count)` on blocks that cover the range, in few distinct sizes of at most `most`.
template <class Body>
void for_each_block(std::size_t begin, std::size_t end, std::size_t most, const Body& body) {
  while (begin < end) {
    const std::size_t left = std::min(end - begin, most);
    const std::size_t count = left < 4 ? left : left < 16 ? left / 4 * 4 : left / 16 * 16;
    body(begin, count);
    begin += count;
  }
}

}  // namespace onward::cpu
