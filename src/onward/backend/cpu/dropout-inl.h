#if defined(ONWARD_DROPOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ONWARD_DROPOUT_INL_H
#undef ONWARD_DROPOUT_INL_H
#else
#define ONWARD_DROPOUT_INL_H
#endif

#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {

// A mask that is a hash of the key and each number's position, so the backward pass need not store it.
class Dropout {
 public:
  Dropout(float rate, std::uint32_t key)
      : key_(key), threshold_(static_cast<std::int32_t>((rate - 0.5) * 0x1p32)), scale_(1 / (1 - rate)) {}

  template <class D>
  HWY_INLINE Lanes<D> apply(Lanes<D> x, std::size_t position) const {
    const hn::RebindToUnsigned<D> words;
    const hn::RebindToSigned<D> ints;
    auto hash = hn::Add(hn::Iota(words, 0), hn::Set(words, static_cast<std::uint32_t>(position)));
    hash = hn::Xor(hn::Mul(hash, hn::Set(words, 0x9e3779b1U)), hn::Set(words, key_));
    hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<16>(hash)), hn::Set(words, 0x85ebca6bU));
    hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<13>(hash)), hn::Set(words, 0xc2b2ae35U));
    const auto dropped = hn::Lt(hn::BitCast(ints, hash), hn::Set(ints, threshold_));
    return {hn::IfThenZeroElse(hn::RebindMask(D(), dropped), (x * scale_).raw)};
  }

 private:
  std::uint32_t key_;
  std::int32_t threshold_;
  float scale_;
};

}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
