#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "onward/base/ranks.h"
#include "onward/store/model_file.h"

namespace onward {

// Sessions or trips, in a model's numbers of items or edges.
struct Sequences {
  const Jagged<Index>& rows;
  std::function<std::string(std::size_t row)> name;
  std::span<const double> start_times{};  // In seconds, if most rows have one.
};

// A bounded sample of the hashes of what a model has learned from. It shows when a test set is not new to the
// model, and holds no session or trip.
class TrainingSketch {
 public:
  // Each rank adds its own share, and all get the same sketch. It may grow with the model's `parameters`.
  void add(const Sequences& learned, const Parameters& parameters, const Ranks& ranks = Ranks::alone());

  // An estimate of the share of these that were added: 0 if chance explains the matches, and none if the
  // model is older than sketches.
  std::optional<double> learned_share(const Sequences& test) const;

  void read(ModelReader& file);
  void add_to(ModelWriter& file) const;

 private:
  // Ascending. The first is a floor: every code above it is there, up to three times.
  using Codes = std::vector<std::uint32_t>;

  // Of the rows alone, with their names, and with their times.
  Codes plain_, named_, timed_;
};

}  // namespace onward
