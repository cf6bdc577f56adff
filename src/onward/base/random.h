#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

namespace onward {

// A counter-based generator (SplitMix64). A stream is named by its keys, such as {seed, epoch, step}, so
// that it does not depend on what was drawn before, on which thread, or on the standard library.
class Random {
 public:
  Random(std::initializer_list<std::uint64_t> keys) {
    for (const std::uint64_t key : keys) counter_ = bits() ^ key;
    counter_ = bits();
  }

  std::uint64_t bits() {
    std::uint64_t x = counter_ += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  // In [0, bound).
  std::size_t below(std::size_t bound) { return (static_cast<__uint128_t>(bits()) * bound) >> 64; }

  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  template <class T>
  void shuffle(std::span<T> values) {
    for (std::size_t n = values.size(); n > 1; --n) std::swap(values[n - 1], values[below(n)]);
  }

 private:
  std::uint64_t counter_ = 0;
};

}  // namespace onward
