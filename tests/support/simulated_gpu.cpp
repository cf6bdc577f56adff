// A stand-in for the CUDA module, which runs the same kernel bodies on the host. It is as awkward as a GPU
// may be: jobs run late, launches and tasks in the least natural order that is allowed, and its memory faults
// when anything else touches it. With ONWARD_SIMULATED_FAULT set, its products are slightly wrong.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "onward/backend/gpu/driver.h"

namespace onward::gpu {
namespace {

struct HostWarp {
  std::byte* staged;

  template <class T>
  T* operator()(Staged<T> array) const {
    return array.in(staged);
  }

  template <class Body>
  void each(Count count, const Body& body) const {
    while (count-- > 0) body(count);
  }

  template <class T, class Term, class Join>
  T reduce(Count count, T result, const Term& term, const Join& join) const {
    each(count, [&](Count i) { result = join(result, term(i)); });
    return result;
  }

  Count count(Count* counter) const { return ++*counter; }
};

template <class Body>
void recur(const Body& body, std::byte* staged) {
  const Recurrence& recurrence = body.recurrence;
  for (Count group = 0; group < recurrence.groups(); ++group) {
    std::vector<Cell<Body>> cells;
    for (Count i = 0; i < recurrence.slices() * kTile; ++i)
      cells.emplace_back(body, staged, group, i / kTile, i % kTile);
    for (Count step = 0; step < cells[0].steps(); ++step) {
      for (const Cell<Body>& cell : cells) cell.pass(step);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i].fetch(step);
        cells[i].advance(step, cells[i].multiply(
                                   step, recurrence.weights.from(i / kTile * recurrence.weights_of_slice())));
      }
    }
  }
}

void multiply(const Product& p, float error) {
  const auto unpacked = [&](Product::Factor x, std::size_t rows, std::size_t cols) {
    const Operand numbers{const_cast<void*>(x.numbers), p.inputs == Product::kBf16};
    std::vector<float> plain(rows * cols);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < cols; ++j)
        plain[i * cols + j] = numbers[x.order == Product::kPlain ? i * x.stride + j : j * x.stride + i];
    }
    return plain;
  };
  const std::vector<float> a = unpacked(p.a, p.rows, p.depth), b = unpacked(p.b, p.depth, p.cols);
  std::vector<float> sums;
  for (std::size_t i = 0; i < p.rows; ++i) {
    sums.assign(p.cols, error);
    for (std::size_t k = 0; k < p.depth; ++k) {
      const float factor = a[i * p.depth + k], *row = &b[k * p.cols];
      if (factor == 0 && std::isfinite(*row)) continue;  // Padding, which small tests mostly are.
      for (std::size_t j = 0; j < p.cols; ++j) sums[j] += factor * row[j];
    }
    const scalar::Sink c{p.c + i * p.stride, p.mode == Product::kAdd};
    for (std::size_t j = 0; j < p.cols; ++j) c.put(j, sums[j]);
  }
}

class SimulatedDriver final : public Driver {
 public:
  std::string name() const override { return "simulated"; }

  std::byte* allocate(std::size_t bytes) override {
    constexpr std::size_t kCapacity = std::size_t{2} << 30;
    if (used_ + bytes > kCapacity) return nullptr;
    void* memory = ::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    used_ += sizes_[memory] = bytes;
    return static_cast<std::byte*>(memory);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): a test that runs out of memory may end.
  void release(std::byte* memory) noexcept override {
    catch_up([] {});
    const std::size_t bytes = sizes_.extract(memory).mapped();
    ::munmap(memory, bytes);
    used_ -= bytes;
  }

  // As a replayed graph does, it takes the launches of the first job of the shape.
  void run(const Job& job) override {
    constexpr std::size_t kMostWaiting = 32, kMostShapes = 256;
    if (graphs_.size() > kMostShapes) graphs_.clear();
    waiting_.push_back({graphs_.try_emplace(job.shape, std::from_range, job.launches).first->second,
                        {std::from_range, job.commands},
                        {std::from_range, job.staged}});
    if (waiting_.size() > kMostWaiting) catch_up([] {});
  }

  void copy_in(void* to, std::span<const std::byte> from) override {
    catch_up([&] { std::memcpy(to, from.data(), from.size()); });
  }
  void copy_out(std::span<std::byte> to, const void* from) override {
    catch_up([&] { std::memcpy(to.data(), from, to.size()); });
  }

 private:
  struct Waiting {
    std::vector<Launch> launches;
    std::vector<Command> commands;
    std::vector<std::byte> staged;
  };

  template <class Then>
  void catch_up(const Then& then) {
    for (const auto& [memory, bytes] : sizes_) ::mprotect(memory, bytes, PROT_READ | PROT_WRITE);
    for (Waiting& job : waiting_) work_through(job);
    waiting_.clear();
    then();
    for (const auto& [memory, bytes] : sizes_) ::mprotect(memory, bytes, PROT_NONE);
  }

  // Every other job has its products as late as they may be, and the rest have them first in their wave.
  void work_through(Waiting& job) {
    if (++jobs_ % 2 == 0) {
      std::ranges::reverse(job.launches);
      std::ranges::stable_sort(job.launches, {}, &Launch::needed_by);
    }
    for (const Launch& launch : job.launches) {
      if (const auto* product = std::get_if<Product>(&launch.work)) {
        multiply(*product, error_);
      } else if (const auto* bundle = std::get_if<Bundle>(&launch.work)) {
        for (const Command& command :
             std::span(job.commands).subspan(bundle->first, bundle->count) | std::views::reverse) {
          for (const Count first : {2, 0, 1}) command.run(HostWarp{job.staged.data()}, first, 3);
        }
      } else {
        const auto& recurrence = std::get<RecurrenceLaunch>(launch.work);
        const Command& command = job.commands[recurrence.command];
        recurrence.backward ? recur(command.as<LstmBackward>(), job.staged.data())
                            : recur(command.as<LstmForward>(), job.staged.data());
      }
    }
  }

  const float error_ = std::getenv("ONWARD_SIMULATED_FAULT") != nullptr ? 0.1f : 0;
  std::map<void*, std::size_t> sizes_;
  std::size_t used_ = 0, jobs_ = 0;
  std::map<std::uint64_t, std::vector<Launch>> graphs_;
  std::vector<Waiting> waiting_;
};

}  // namespace
}  // namespace onward::gpu

onward::gpu::Driver* onward_open_gpu() { return new onward::gpu::SimulatedDriver(); }
