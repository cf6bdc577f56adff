// The one file that knows oneDNN. It builds with versions 2 and 3.
#include "onward/backend/cpu/gemm.h"

#include <array>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "onward/base/parallel.h"

namespace onward::cpu {
namespace {

using dnnl::memory;
using Type = memory::data_type;

const dnnl::engine& engine() {
  static const dnnl::engine instance(dnnl::engine::kind::cpu, 0);
  return instance;
}

dnnl::stream& stream() {
  thread_local dnnl::stream instance(engine());
  return instance;
}

Type type_of(Element element) {
  return std::array{Type::f32, Type::bf16, Type::u8, Type::s8}[static_cast<int>(element)];
}

memory::desc describe(std::size_t rows, std::size_t cols, Type type,
                      memory::format_tag tag = memory::format_tag::ab) {
  return {{static_cast<memory::dim>(rows), static_cast<memory::dim>(cols)}, type, tag};
}

memory::desc describe_plain(Operand x) {
  const auto tag = x.layout == Layout::kColumns ? memory::format_tag::ba : memory::format_tag::ab;
  return describe(x.rows, x.cols, type_of(x.element), tag);
}

dnnl::matmul::primitive_desc plan(Operand a, Operand b, const memory::desc& b_layout, bool add, bool bias) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  dnnl::post_ops after;
  if (add) after.append_sum();
  attributes.set_post_ops(after);
  const memory::desc c = describe(a.rows, b.cols, b.element == Element::kInt8 ? Type::s32 : Type::f32);
  const memory::desc bias_row = bias ? describe(1, b.cols, Type::f32) : memory::desc();
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), describe_plain(a), b_layout, bias_row, c, attributes};
#else
  return {dnnl::matmul::desc(describe_plain(a), b_layout, bias_row, c), attributes, engine()};
#endif
}

// The layout that oneDNN prefers for a right-hand factor.
memory::desc describe_packed(Operand b) {
  const ThreadLimit alone(1);
  const Operand a{nullptr, 64, b.rows, b.element == Element::kInt8 ? Element::kUint8 : b.element};
  return plan(a, b, describe(b.rows, b.cols, type_of(b.element), memory::format_tag::any), false, false)
      .weights_desc();
}

memory::desc describe(Operand x) {
  return x.layout == Layout::kPacked ? describe_packed(x) : describe_plain(x);
}

// A compiled product with the handles of its arguments.
class Product {
 public:
  explicit Product(const dnnl::matmul::primitive_desc& plan)
      : primitive_(plan), workspace_bytes_(plan.scratchpad_desc().get_size()) {
    const std::array layouts{plan.src_desc(), plan.weights_desc(), plan.bias_desc(), plan.dst_desc(),
                             plan.scratchpad_desc()};
    const std::array roles{DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD};
    for (std::size_t i = 0; i < kArguments; ++i) {
      handles_[i] = memory(layouts[i], engine(), DNNL_MEMORY_NONE);
      arguments_[i] = {roles[i], layouts[i].get_size() > 0 ? handles_[i].get() : nullptr};
    }
  }

  void run(void* c, const void* a, const void* b, const float* bias) {
    thread_local std::vector<std::byte> workspace;  // oneDNN aligns within it.
    if (workspace.size() < workspace_bytes_) workspace.resize(workspace_bytes_);
    const std::array<const void*, kArguments> data{a, b, bias, c, workspace.data()};
    for (std::size_t i = 0; i < kArguments; ++i) {
      if (arguments_[i].memory != nullptr) handles_[i].set_data_handle(const_cast<void*>(data[i]));
    }
    // The C++ call would build a hash map of the arguments each time.
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive_.get(), stream().get(), kArguments, arguments_.data()),
        "a matrix product failed");
  }

 private:
  static constexpr std::size_t kArguments = 5;
  dnnl::matmul primitive_;
  std::size_t workspace_bytes_;
  std::array<memory, kArguments> handles_;
  std::array<dnnl_exec_arg_t, kArguments> arguments_{};
};

}  // namespace

const CpuFeatures& features() {
  static const CpuFeatures found = [] {
    const auto has = [](dnnl::cpu_isa isa) {
      return (static_cast<int>(dnnl::get_effective_cpu_isa()) & static_cast<int>(isa)) ==
             static_cast<int>(isa);
    };
    return CpuFeatures{has(dnnl::cpu_isa::avx512_core), has(dnnl::cpu_isa::avx512_core_bf16),
                       has(dnnl::cpu_isa::avx512_core_vnni)};
  }();
  return found;
}

void gemm(void* c, Operand a, Operand b, bool add, const float* bias) {
  using Shape = std::tuple<std::size_t, std::size_t, std::size_t, Element, Layout, Layout, bool, bool>;
  thread_local std::map<Shape, Product> products;
  const ThreadLimit alone(1);
  const Shape shape{a.rows, a.cols, b.cols, a.element, a.layout, b.layout, add, bias != nullptr};
  auto found = products.find(shape);
  if (found == products.end()) {
    found = products.emplace(shape, plan(a, b, describe(b), add, bias != nullptr)).first;
  }
  found->second.run(c, a.data, b.data, bias);
}

std::size_t packed_bytes(Operand b, Layout layout) {
  b.layout = layout;
  return describe(b).get_size();
}

Operand pack(Operand b, void* room, Layout layout) {
  const ThreadLimit alone(1);
  const Operand packed{room, b.rows, b.cols, b.element, layout};
  memory from(describe(b), engine(), const_cast<void*>(b.data)), to(describe(packed), engine(), room);
  dnnl::reorder(from, to).execute(stream(), from, to);
  return packed;
}

}  // namespace onward::cpu
