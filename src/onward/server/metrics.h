#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "onward/server/models.h"

namespace onward::server {

// Counts what the server does, for Prometheus. Threads may share one.
class Metrics {
 public:
  // The path must outlive this, and never be a client's own text.
  void count_response(std::string_view path, int status, double seconds);
  void count_refusal(int status);
  void count_batch(std::size_t queries);

  std::string text(const Models& models, std::size_t connections) const;

 private:
  static constexpr std::array kBounds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                      0.01,   0.025,   0.1,    0.25,  1.0,    5.0};

  struct Durations {
    std::array<std::size_t, kBounds.size() + 1> counts{};
    double sum = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, int>, std::size_t> responses_;
  std::map<std::string_view, Durations> durations_;
  std::size_t batches_ = 0, queries_ = 0;
};

}  // namespace onward::server
