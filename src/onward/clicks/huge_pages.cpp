#include "onward/clicks/huge_pages.h"

namespace onward::clicks {
namespace {

class HugePageResource : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* start = std::pmr::new_delete_resource()->allocate(bytes, alignment);
    os::advise_huge_pages(start, bytes);
    return start;
  }

  void do_deallocate(void* start, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(start, bytes, alignment);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* huge_page_resource() {
  static HugePageResource resource;
  return &resource;
}

}  // namespace onward::clicks
