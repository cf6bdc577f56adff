#include "onward/backend/cpu/scratch.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "onward/base/os.h"

namespace onward::cpu {
namespace {

thread_local Arena thread_arena(allocate);

}  // namespace

Buffer allocate(std::size_t bytes) {
  // Huge pages spare a large table most of its page faults and TLB misses, but must start on a boundary.
  using os::kHugePage;
  const std::size_t slack = bytes >= kHugePage ? kHugePage : 0, length = bytes + slack + 1;
  void* start = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  auto* data = static_cast<std::byte*>(start);
  if (slack > 0) {
    data += -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
    os::advise_huge_pages(data, bytes);
  }
  return {data, [=](std::byte*) { ::munmap(start, length); }};
}

Scratch::Scratch() : arena_(thread_arena), start_(arena_.mark()) {}

Scratch::~Scratch() { arena_.rewind(start_); }

}  // namespace onward::cpu
