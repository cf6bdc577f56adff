#pragma once

#include "onward/backend/matrix.h"

#ifndef ONWARD_BACKEND
#error "Only back ends address a matrix. Use Backend::download, upload or edit."
#endif

namespace onward {

struct Address {
  static Matrix matrix(void* start, std::size_t rows, std::size_t cols, std::size_t room) {
    return {static_cast<float*>(start), rows, cols, room};
  }
  static float* start(const Matrix& x) { return x.start_; }
  static std::size_t room(const Matrix& x) { return x.room_; }
};

inline Matrix matrix_at(void* start, std::size_t rows, std::size_t cols) {
  return Address::matrix(start, rows, cols, rows);
}
inline float* numbers(const Matrix& x) { return Address::start(x); }
inline float* row_at(const Matrix& x, std::size_t row) { return numbers(x) + row * x.cols; }

}  // namespace onward
