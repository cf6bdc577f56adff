// Recurrent cells.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/cells.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE maths::GruGates<Lanes<D>> load_gates(Place<D> at, Matrix gates, std::size_t row) {
  const std::size_t width = gates.cols / 3;
  return {at.load(row_at(gates, row)), at.load(row_at(gates, row) + width),
          at.load(row_at(gates, row) + 2 * width)};
}

template <class D>
HWY_INLINE void put_gates(Place<D> at, Destination gates, std::size_t row, maths::GruGates<Lanes<D>> values) {
  const std::size_t width = gates.cols / 3;
  at.put(row_at(gates, row), gates.add, values.reset);
  at.put(row_at(gates, row) + width, gates.add, values.update);
  at.put(row_at(gates, row) + 2 * width, gates.add, values.candidate);
}

class Cells final : public CellKernels {
 public:
  void gru(Matrix y, GruInputs<Matrix> x) const override {
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      for_lanes(y.cols, [&](auto at) ONWARD_SIMD {
        const auto gates =
            maths::gru_gates(load_gates(at, x.input_gates, row), load_gates(at, x.state_gates, row));
        at.store(row_at(y, row), maths::gru_output(gates, at.load(row_at(x.state, row))));
      });
    });
  }

  // Computing the gates again is faster than storing them.
  void gru_backward(GruInputs<Destination> d_x, Matrix d_y, GruInputs<Matrix> x) const override {
    for_rows(d_y, [=](std::size_t row) ONWARD_SIMD {
      for_lanes(d_y.cols, [&](auto at) ONWARD_SIMD {
        const auto slopes =
            maths::gru_backward(at.load(row_at(d_y, row)), load_gates(at, x.input_gates, row),
                                load_gates(at, x.state_gates, row), at.load(row_at(x.state, row)));
        put_gates(at, d_x.input_gates, row, slopes.input);
        put_gates(at, d_x.state_gates, row, slopes.state);
        at.put(row_at(d_x.state, row), d_x.state.add, slopes.h);
      });
    });
  }
};

void add_to(Backend& backend) { backend.cells = std::make_unique<Cells>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_cells)
#endif
