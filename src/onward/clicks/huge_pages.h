#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

// With ordinary pages, a third of the time to read a large log goes to page faults and address translation.
namespace onward::clicks {

// Asks for huge pages under memory that has not been written yet. The system is free to say no.
void advise_huge_pages(void* start, std::size_t bytes);

template <class T>
void reserve_huge(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  advise_huge_pages(values.data(), values.capacity() * sizeof(T));
}

template <class T>
void resize_huge(std::vector<T>& values, std::size_t count) {
  reserve_huge(values, count);
  values.resize(count);
}

// new and delete, with that advice.
std::pmr::memory_resource* huge_page_resource();

}  // namespace onward::clicks
