#include "onward/backend/gpu/queue.h"

#include <dlfcn.h>

#include <numeric>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/hash.h"

namespace onward::gpu {
namespace {

// The driver is a module of its own, so that no other run needs CUDA's libraries or loads them.
std::unique_ptr<Driver> open_driver() {
  constexpr const char* kModule = "libonward_cuda.so";
  void* module = ::dlopen(kModule, RTLD_NOW);
  if (module == nullptr) {
    const std::string cause = ::dlerror();
    throw InputError("cannot use the device cuda: {}. {}, or choose the device cpu", cause,
                     cause.starts_with(kModule) ? "Install the CUDA toolkit and build with -DONWARD_CUDA=ON"
                                                : "Install CUDA's libraries");
  }
  try {
    return std::unique_ptr<Driver>(
        reinterpret_cast<decltype(&onward_open_gpu)>(::dlsym(module, "onward_open_gpu"))());
  } catch (const std::runtime_error& error) {
    throw InputError("cannot use the device cuda: {}. Choose the device cpu", error.what());
  }
}

// Enough to fill a large GPU, with a margin for the later jobs that replay this launch.
Count blocks_for(const Command& command) {
  constexpr std::size_t kMostBlocks = 1056;
  return std::min(pieces_of(command.tasks() + command.tasks() / 4, Bundle::kWarpsInBlock), kMostBlocks);
}

std::uint64_t shape_of(std::span<const Launch> launches) {
  std::uint64_t shape = 0;
  for (const Launch& launch : launches) {
    std::array<std::size_t, 7> facts{launch.work.index(), std::size_t(launch.wave),
                                     std::size_t(launch.needed_by)};
    if (const auto* product = std::get_if<Product>(&launch.work)) {
      static_assert(std::has_unique_object_representations_v<Product>);
      shape = hash_of(std::span(product, 1), shape);
    } else if (const auto* bundle = std::get_if<Bundle>(&launch.work)) {
      facts[3] = bundle->count;
    } else {
      const auto& [command, backward, sizes] = std::get<RecurrenceLaunch>(launch.work);
      std::ranges::copy(std::array<std::size_t, 4>{backward, sizes.width, sizes.groups(), sizes.weights.bf16},
                        &facts[3]);
    }
    shape = hash_of(facts, shape);
  }
  return shape;
}

}  // namespace

Queue::Queue() : driver_(open_driver()) {}

// It is never destroyed, since threads give back their tapes' memory until the program has ended.
Queue& Queue::shared() {
  static Queue& queue = *new Queue();
  return queue;
}

Queue::Turn::Turn() : queue_(shared()), lock_(queue_.mutex_) {
  constexpr std::size_t kMostCalls = 2048, kMostStaged = 32 << 20;
  if (queue_.calls_.size() > kMostCalls || queue_.staged_.size() > kMostStaged) queue_.submit();
  queue_.in_turn_ = true;
}

Buffer Queue::allocate(std::size_t bytes) {
  Queue& queue = shared();
  const std::lock_guard lock(queue.mutex_);
  std::byte* memory = queue.driver_->allocate(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) {
    throw InputError(
        "the GPU is out of memory: Onward holds {:.0f} MB there, and needs {:.0f} MB more. Lower --batch or "
        "--dim, stop other programs that use it, or choose the device cpu",
        queue.allocated_ / 1e6, bytes / 1e6);
  }
  queue.allocated_ += bytes;
  return {memory, [&queue, bytes](std::byte* start) {
            const std::lock_guard own_lock(queue.mutex_);
            queue.allocated_ -= bytes;
            queue.calls_.empty() && !queue.in_turn_ ? queue.driver_->release(start)
                                                    : queue.released_.push_back(start);
          }};
}

void Queue::touch(const void* start, std::size_t bytes, bool writes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  if (bytes > 0) accesses_.values.push_back({begin, begin + bytes, writes});
}

In Queue::in(Matrix x) {
  touch(numbers(x), x.size() * sizeof(float), false);
  return {numbers(x), static_cast<Count>(x.cols)};
}

Out Queue::out(Destination y) {
  touch(numbers(y), y.size() * sizeof(float), true);
  return {numbers(y), static_cast<Count>(y.cols), y.add};
}

Count Queue::reserve_bytes(std::size_t bytes) {
  const std::size_t offset = pieces_of(staged_.size(), sizeof(Pack<4>)) * sizeof(Pack<4>);
  if (offset + bytes >= Staged<Count>::kNone)
    throw InputError("a step needs more than 4 GB of indices, too many for a GPU; choose the device cpu");
  staged_.resize(offset + bytes);
  return offset;
}

Lists Queue::stage(Pattern pattern) {
  Lists lists{{}, stage(pattern.columns())};
  if (pattern.has_one_entry_a_row()) return lists;
  const Staging<Count> offsets = reserve<Count>(pattern.rows() + 1);
  for (std::size_t row = 0; row <= pattern.rows(); ++row) offsets.values[row] = pattern.begin(row);
  return {{offsets.offset}, lists.columns};
}

Total Queue::total(Matrix sum, std::size_t tasks) {
  return {out(sum).numbers, scratch<float>(tasks), counters(1), static_cast<Count>(tasks)};
}

void Queue::add(Product product) {
  // The library cuts a deep product into parts, and needs room for the result of each.
  constexpr std::size_t kParts = 64, kLeast = 1 << 18, kMost = 16 << 20;
  const std::size_t parts = std::min(product.depth / 128, kParts);
  product.workspace_bytes = std::clamp(parts * product.rows * product.cols * sizeof(float), kLeast, kMost);
  product.workspace = repeatable_.bytes(product.workspace_bytes);
  add_call(product, product.rows > 0 && product.cols > 0);
}

void Queue::add_call(Call call, bool has_work) {
  if (!has_work) return accesses_.values.resize(accesses_.offsets.back());
  calls_.push_back(call);
  accesses_.end_row();
}

void Queue::plan() {
  std::vector<bool> may_wait;
  for (const Call& call : calls_) may_wait.push_back(std::holds_alternative<Command>(call));
  const std::vector<Slot> slots = schedule(accesses_, may_wait);
  std::vector<Index> order(calls_.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::tuple(slots[i].wave, calls_[i].index(), i); });

  launches_.clear();
  commands_.clear();
  for (const Index i : order) {
    const auto [wave, needed_by] = slots[i];
    const Count next = commands_.size();
    if (const auto* product = std::get_if<Product>(&calls_[i])) {
      launches_.push_back({*product, wave, needed_by});
    } else if (auto* recurring = std::get_if<Recurring>(&calls_[i])) {
      recurring->launch.command = next;
      commands_.push_back(recurring->command);
      launches_.push_back({recurring->launch, wave, wave + 1});
    } else {
      Bundle* bundle = !launches_.empty() && launches_.back().wave == wave
                           ? std::get_if<Bundle>(&launches_.back().work)
                           : nullptr;
      if (bundle == nullptr || bundle->count == Bundle::kMostCommands)
        bundle = &std::get<Bundle>(launches_.emplace_back(Bundle{next}, wave, wave + 1).work);
      const Count before = bundle->count > 0 ? bundle->block_ends[bundle->count - 1] : 0;
      bundle->block_ends[bundle->count++] =
          before + blocks_for(commands_.emplace_back(std::get<Command>(calls_[i])));
    }
  }
}

void Queue::submit() {
  plan();
  calls_.clear();
  accesses_.clear();
  repeatable_.reset();
  scratch_.reset();
  if (!launches_.empty()) driver_->run({launches_, commands_, staged_, shape_of(launches_)});
  staged_.clear();
  for (std::byte* memory : std::exchange(released_, {})) driver_->release(memory);
}

void Queue::copy_in(void* to, std::span<const std::byte> from) {
  submit();
  driver_->copy_in(to, from);
}

void Queue::copy_out(std::span<std::byte> to, const void* from) {
  submit();
  if (!to.empty()) driver_->copy_out(to, from);
}

}  // namespace onward::gpu
