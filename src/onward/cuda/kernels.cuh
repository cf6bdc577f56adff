#pragma once

#include <mma.h>

#include <cuda/atomic>

#include "onward/backend/gpu/driver.h"

// The two kernels, which give the bodies their threads.
namespace onward::gpu {

using Counter = cuda::atomic_ref<Count, cuda::thread_scope_device>;

struct Warp {
  std::byte* staged;

  template <class T>
  __device__ T* operator()(Staged<T> array) const {
    return array.in(staged);
  }

  template <class Body>
  __device__ void each(Count count, const Body& body) const {
    for (Count i = threadIdx.x % kWarp; i < count; i += kWarp) body(i);
    __syncwarp();
  }

  template <class T, class Term, class Join>
  __device__ T reduce(Count count, T result, const Term& term, const Join& join) const {
    each(count, [&](Count i) { result = join(result, term(i)); });
    struct Words {
      Count at[sizeof(T) / sizeof(Count)];
    };
    for (Count distance = kWarp / 2; distance > 0; distance /= 2) {
      auto other = std::bit_cast<Words>(result);
      for (Count& word : other.at) word = __shfl_xor_sync(~0U, word, distance);
      result = join(result, std::bit_cast<T>(other));
    }
    return result;
  }

  __device__ Count count(Count* counter) const {
    return Counter(*counter).fetch_add(1, cuda::memory_order_acq_rel) + 1;
  }
};

__global__ void __launch_bounds__(Bundle::kWarpsInBlock* kWarp, 4)
    run_bundle(const __grid_constant__ Bundle bundle, const Command* commands, std::byte* staged) {
  Count i = 0;
  while (blockIdx.x >= bundle.block_ends[i]) ++i;
  const Count first_block = i > 0 ? bundle.block_ends[i - 1] : 0;
  commands[bundle.first + i].run(Warp{staged},
                                 (blockIdx.x - first_block) * Bundle::kWarpsInBlock + threadIdx.x / kWarp,
                                 (bundle.block_ends[i] - first_block) * Bundle::kWarpsInBlock);
}

// Cell::multiply for a whole block. Each warp takes a share of the depth.
template <int kSums>
__device__ Pack<kSums> multiply_on_tensor_cores(const __nv_bfloat16* passed, const __nv_bfloat16* weights,
                                                Count depth) {
  using namespace nvcuda::wmma;
  constexpr Count kWarps = kTile / kWarp;
  __shared__ __align__(32) float shares[kWarps][kSums][kTile];
  const Count warp = threadIdx.x / kWarp;
  fragment<accumulator, kSide, kSide, kSide, float> sums[kSums];
  for (auto& sum : sums) fill_fragment(sum, 0);
#pragma unroll 8 / kSums
  for (Count tile = warp; tile < depth; tile += kWarps) {
    fragment<matrix_a, kSide, kSide, kSide, __nv_bfloat16, row_major> a;
    fragment<matrix_b, kSide, kSide, kSide, __nv_bfloat16, col_major> b;
    load_matrix_sync(a, passed + tile * kTile, kSide);
    for (int i = 0; i < kSums; ++i) {
      load_matrix_sync(b, weights + (tile * kSums + i) * kTile, kSide);
      mma_sync(sums[i], a, b, sums[i]);
    }
  }
  for (int i = 0; i < kSums; ++i) store_matrix_sync(shares[warp][i], sums[i], kSide, mem_row_major);
  __syncthreads();
  return Pack<kSums>::of([&](int i) {
    float sum = 0;
    for (const auto& share : shares) sum += share[i][threadIdx.x];
    return sum;
  });
}

// Blocks wait for each other, so this needs a cooperative launch. It keeps `cached_bytes` of weights in
// shared memory, which is all of a slice's or none.
template <class Body>
__global__ void __launch_bounds__(kTile)
    run_recurrence(const Command* command, std::byte* staged, Count cached_bytes) {
  extern __shared__ __align__(32) float4 cache[];
  const Body body = command->as<Body>();
  const Recurrence& recurrence = body.recurrence;
  const Count slice = blockIdx.x;
  Operand weights = recurrence.weights.from(slice * recurrence.weights_of_slice());
  for (Count i = threadIdx.x; i < cached_bytes / sizeof(float4); i += kTile)
    cache[i] = static_cast<float4*>(weights.numbers)[i];
  if (cached_bytes > 0) weights.numbers = cache;

  for (Count group = blockIdx.y; group < recurrence.groups(); group += gridDim.y) {
    const Counter arrivals(recurrence.arrivals.in(staged)[group]);
    Cell<Body> cell(body, staged, group, slice, threadIdx.x);
    for (Count step = 0; step < cell.steps(); ++step) {
      cell.pass(step);
      __syncthreads();
      if (threadIdx.x == 0) arrivals.fetch_add(1, cuda::memory_order_release);
      cell.fetch(step);
      while (threadIdx.x == 0 && arrivals.load(cuda::memory_order_acquire) < (step + 1) * gridDim.x) continue;
      __syncthreads();
      const void* passed = recurrence.passed.from(cell.first_passed(step)).numbers;
      cell.advance(step, weights.bf16 ? multiply_on_tensor_cores<Body::kSums>(
                                            static_cast<const __nv_bfloat16*>(passed),
                                            static_cast<const __nv_bfloat16*>(weights.numbers), cell.depth())
                                      : cell.multiply(step, weights));
    }
  }
}

}  // namespace onward::gpu
