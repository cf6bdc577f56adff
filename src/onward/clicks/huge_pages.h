#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

#include "onward/base/os.h"

// With ordinary pages, a third of the time to read a large log goes to page faults and address translation.
namespace onward::clicks {

template <class T>
void reserve_huge(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  os::advise_huge_pages(values.data(), values.capacity() * sizeof(T));
}

template <class T>
void resize_huge(std::vector<T>& values, std::size_t count) {
  reserve_huge(values, count);
  values.resize(count);
}

// new and delete, with huge pages.
std::pmr::memory_resource* huge_page_resource();

}  // namespace onward::clicks
