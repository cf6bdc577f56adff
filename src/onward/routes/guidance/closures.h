#pragma once

#include <cstdint>
#include <vector>

#include "onward/network/network.h"

namespace onward::routes {

// The edges and turns that a route must keep off.
class Closures {
 public:
  void close(Index edge) {
    if (edge / 64 >= words_.size()) words_.resize(edge / 64 + 1);
    words_[edge / 64] |= std::uint64_t{1} << edge % 64;
  }
  // Leaves the map as it was given. The network must outlive this.
  void close_corrections(const Network& network) {
    if (!network.corrections().empty()) corrected_ = &network;
  }

  bool empty() const { return words_.empty() && corrected_ == nullptr; }
  bool closed(Index edge) const {
    return (edge / 64 < words_.size() && (words_[edge / 64] >> edge % 64 & 1) != 0) ||
           (corrected_ != nullptr && corrected_->is_correction(edge));
  }
  // The turn with this number, or this edge at either end of it.
  bool closed(Index turn, Index edge) const {
    return closed(edge) || (corrected_ != nullptr && corrected_->is_corrected_turn(turn));
  }

 private:
  std::vector<std::uint64_t> words_;
  const Network* corrected_ = nullptr;
};

inline const Closures kAllOpen;

}  // namespace onward::routes
