#include "onward/backend/backend.h"

#include "onward/backend/address.h"

namespace onward {

OwnedMatrix Backend::matrix(std::size_t rows, std::size_t cols) const {
  Buffer storage = allocate(rows * cols * sizeof(float));
  return {matrix_at(storage.get(), rows, cols), std::move(storage)};
}

void Backend::edit(Matrix x, const std::function<void(const HostMatrix&)>& change) const {
  const HostMatrix values = transfers->download(x);
  change(values);
  transfers->upload(x, values);
}

double Backend::sum_of_squares(Matrix x) const {
  const OwnedMatrix sum = matrix(1, 1);
  elements->sum_of_squares(sum, x);
  return transfers->download(sum)[0];
}

}  // namespace onward
