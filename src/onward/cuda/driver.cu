// Memory, launches and cuBLAS: with the kernels, all that only a GPU can run.
#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <unordered_map>
#include <utility>
#include <vector>

#include "onward/cuda/kernels.cuh"

namespace onward::gpu {
namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would seem to fail too.
  throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasLtGetStatusString(status));
}

cudaDeviceProp usable_device() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  if (driver == 0) throw std::runtime_error("there is no NVIDIA driver");
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  if (device.major < 8)
    throw std::runtime_error(std::string(device.name) + " is older than compute capability 8.0");
  return device;
}

// cuBLAS is column-major, so it works out cᵀ = bᵀ aᵀ, each of which is the same memory.
void multiply(cublasLtHandle_t blas, const Product& p, cudaStream_t stream) {
  cublasLtMatmulDescOpaque_t operation;
  cublasLtMatmulPreferenceOpaque_t preference;
  check(cublasLtMatmulDescInit(&operation,
                               p.inputs == Product::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                               CUDA_R_32F));
  check(cublasLtMatmulPreferenceInit(&preference));
  const auto set = [&](auto name, auto value) {
    check(cublasLtMatmulDescSetAttribute(&operation, name, &value, sizeof value));
  };
  const auto prefer = [&](auto name, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(&preference, name, &value, sizeof value));
  };
  const auto describe = [&](Product::Factor x, std::size_t rows, std::size_t cols, bool bf16,
                            auto alignment) {
    if (x.order == Product::kTransposed) std::swap(rows, cols);
    cublasLtMatrixLayoutOpaque_t layout;
    check(cublasLtMatrixLayoutInit(&layout, bf16 ? CUDA_R_16BF : CUDA_R_32F, cols, rows, x.stride));
    prefer(alignment,
           std::uint32_t{1} << std::countr_zero(reinterpret_cast<std::uintptr_t>(x.numbers) | 256));
    return layout;
  };
  const bool bf16 = p.inputs == Product::kBf16;
  auto a = describe(p.a, p.rows, p.depth, bf16, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES);
  auto b = describe(p.b, p.depth, p.cols, bf16, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES);
  auto c = describe({p.c, p.stride}, p.rows, p.cols, false, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES);
  auto d = describe({p.c, p.stride}, p.rows, p.cols, false, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES);
  set(CUBLASLT_MATMUL_DESC_TRANSA, p.b.order == Product::kTransposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(CUBLASLT_MATMUL_DESC_TRANSB, p.a.order == Product::kTransposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{p.workspace_bytes});

  cublasLtMatmulHeuristicResult_t choice;
  int choices = 0;
  check(cublasLtMatmulAlgoGetHeuristic(blas, &operation, &b, &a, &c, &d, &preference, 1, &choice, &choices));
  if (choices == 0) check(CUBLAS_STATUS_NOT_SUPPORTED);
  const float one = 1, kept = p.mode == Product::kAdd ? 1 : 0;
  check(cublasLtMatmul(blas, &operation, &one, p.b.numbers, &b, p.a.numbers, &a, &kept, p.c, &c, p.c, &d,
                       &choice.algo, p.workspace, p.workspace_bytes, stream));
}

class CudaDriver final : public Driver {
 public:
  CudaDriver() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&fork_, cudaEventDisableTiming));
    for (Parcel& parcel : parcels_) check(cudaEventCreateWithFlags(&parcel.sent, cudaEventDisableTiming));
    check(cublasLtCreate(&blas_));
  }

  std::string name() const override { return device_.name; }

  std::byte* allocate(std::size_t bytes) override {
    std::byte* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status);
    check(cudaMemsetAsync(memory, 0, bytes, stream_));
    return memory;
  }

  // A fault that this meets stays, and the next call reports it.
  void release(std::byte* memory) noexcept override {
    cudaStreamSynchronize(stream_);
    cudaFree(memory);
  }

  void copy_in(void* to, std::span<const std::byte> from) override { copy(to, from.data(), from.size()); }
  void copy_out(std::span<std::byte> to, const void* from) override { copy(to.data(), from, to.size()); }

  // A shape that comes a second time is likely to come often, and gets a graph.
  void run(const Job& job) override {
    constexpr std::size_t kLeastLaunches = 8, kMostShapes = 1024;
    send(job);
    if (graphs_.size() >= kMostShapes) forget_graphs();
    if (job.launches.size() >= kLeastLaunches && !graphs_.try_emplace(job.shape).second) {
      cudaGraphExec_t& graph = graphs_[job.shape];
      if (graph == nullptr) graph = capture(job);
      return check(cudaGraphLaunch(graph, stream_));
    }
    for (const Launch& launch : job.launches) start(launch, job, stream_);
  }

 private:
  // Pinned memory that a job's commands and arrays leave from. There are several, so the host can run ahead.
  struct Parcel {
    std::byte* bytes = nullptr;
    std::size_t capacity = 0;
    cudaEvent_t sent;
  };
  // Where a product runs beside the main stream while a graph is captured.
  struct Branch {
    cudaStream_t stream;
    cudaEvent_t done;
    int needed_by;  // 0 if it is free.
  };

  void copy(void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
    check(cudaStreamSynchronize(stream_));
  }

  void send(const Job& job) {
    const std::size_t bytes = job.commands.size_bytes() + job.staged.size(),
                      roomy = std::max<std::size_t>(2 * bytes, 1 << 20);
    Parcel& parcel = parcels_[parcels_sent_++ % parcels_.size()];
    check(cudaEventSynchronize(parcel.sent));
    if (parcel.capacity <= bytes) {
      parcel.capacity = 0;
      check(cudaFreeHost(std::exchange(parcel.bytes, nullptr)));
      check(cudaMallocHost(&parcel.bytes, roomy));
      parcel.capacity = roomy;
    }
    if (inbox_capacity_ <= bytes) {
      inbox_capacity_ = 0;
      release(std::exchange(inbox_, nullptr));
      forget_graphs();
      check(cudaMalloc(&inbox_, roomy));
      inbox_capacity_ = roomy;
    }
    std::ranges::copy(job.staged, std::ranges::copy(std::as_bytes(job.commands), parcel.bytes).out);
    check(cudaMemcpyAsync(inbox_, parcel.bytes, bytes, cudaMemcpyHostToDevice, stream_));
    check(cudaEventRecord(parcel.sent, stream_));
  }

  void start(const Launch& launch, const Job& job, cudaStream_t stream) {
    const auto* commands = reinterpret_cast<const Command*>(inbox_);
    std::byte* staged = inbox_ + job.commands.size_bytes();
    if (const auto* product = std::get_if<Product>(&launch.work)) return multiply(blas_, *product, stream);
    if (const auto* bundle = std::get_if<Bundle>(&launch.work)) {
      run_bundle<<<bundle->block_ends[bundle->count - 1], Bundle::kWarpsInBlock * kWarp, 0, stream>>>(
          *bundle, commands, staged);
      return check(cudaGetLastError());
    }
    constexpr Count kMostCached = 64 << 10;
    const auto& [number, backward, shape] = std::get<RecurrenceLaunch>(launch.work);
    const auto kernel = backward ? run_recurrence<LstmBackward> : run_recurrence<LstmForward>;
    const Command* command = commands + number;
    Count cached = shape.weights.bytes(shape.weights_of_slice());
    if (cached > kMostCached) cached = 0;
    int resident = 0;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kMostCached));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kTile, cached));
    const Count groups =
        std::clamp(resident * device_.multiProcessorCount / shape.slices(), 1U, shape.groups());
    void* arguments[] = {&command, &staged, &cached};
    check(cudaLaunchCooperativeKernel(kernel, dim3(shape.slices(), groups), dim3(kTile), arguments, cached,
                                      stream));
  }

  cudaGraphExec_t capture(const Job& job) {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    cudaGraph_t graph = nullptr;
    try {
      for (const Launch& launch : job.launches) {
        join_branches(launch.wave);
        if (!std::holds_alternative<Product>(launch.work)) {
          start(launch, job, stream_);
          continue;
        }
        Branch& branch = free_branch();
        check(cudaEventRecord(fork_, stream_));
        check(cudaStreamWaitEvent(branch.stream, fork_));
        start(launch, job, branch.stream);
        check(cudaEventRecord(branch.done, branch.stream));
        branch.needed_by = launch.needed_by;
      }
      join_branches(job.launches.back().wave + 1);
    } catch (...) {
      cudaStreamEndCapture(stream_, &graph);
      branches_.clear();
      throw;
    }
    check(cudaStreamEndCapture(stream_, &graph));
    cudaGraphExec_t ready = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&ready, graph);
    cudaGraphDestroy(graph);
    check(status);
    return ready;
  }

  Branch& free_branch() {
    const auto found = std::ranges::find(branches_, 0, &Branch::needed_by);
    if (found != branches_.end()) return *found;
    Branch branch{};
    check(cudaStreamCreateWithFlags(&branch.stream, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&branch.done, cudaEventDisableTiming));
    return branches_.emplace_back(branch);
  }

  void join_branches(int wave) {
    for (Branch& branch : branches_) {
      if (branch.needed_by == 0 || branch.needed_by > wave) continue;
      check(cudaStreamWaitEvent(stream_, branch.done));
      branch.needed_by = 0;
    }
  }

  // CUDA frees a graph that is still running once it is done.
  void forget_graphs() {
    for (const auto& [shape, graph] : graphs_) {
      if (graph != nullptr) cudaGraphExecDestroy(graph);
    }
    graphs_.clear();
  }

  const cudaDeviceProp device_ = usable_device();
  cudaStream_t stream_;
  cudaEvent_t fork_;
  cublasLtHandle_t blas_;
  std::array<Parcel, 8> parcels_;
  std::size_t parcels_sent_ = 0;
  std::byte* inbox_ = nullptr;  // Where parcels arrive. Graphs know its address.
  std::size_t inbox_capacity_ = 0;
  std::vector<Branch> branches_;
  std::unordered_map<std::uint64_t, cudaGraphExec_t> graphs_;  // Null for a shape that has come once.
};

}  // namespace
}  // namespace onward::gpu

onward::gpu::Driver* onward_open_gpu() { return new onward::gpu::CudaDriver(); }
