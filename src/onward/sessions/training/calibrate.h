#pragma once

#include <optional>

#include "onward/sessions/training/curriculum.h"
#include "onward/sessions/training/evaluate.h"

namespace onward::sessions {

// Measures a network on the newest sessions while it has not learned them. It partly remembers which new
// items followed in its training sessions, and so learns too small a bonus for repeats. The shift that makes
// up for that is chosen here, unless it is `settled`. If ranks share the log, each makes the same calls.
class Validation {
 public:
  Validation(Model& model, const clicks::Log& log, const HoldOut& split, std::optional<double> settled);

  // Of an epoch, or null if nothing is held out.
  Json figures() const;
  double repeat_shift() const;
  // Calls `body` while so much is added to the bonus.
  void with_shift(double shift, const std::function<void()>& body) const;

 private:
  Accuracy accuracy(const Recommender& recommender, double shift) const;
  double choose_shift(const Recommender& recommender) const;

  Model& model_;
  const Ranks& ranks_;
  clicks::Events sessions_;  // This rank's.
  std::size_t examples_;     // Of all ranks.
  std::optional<double> settled_;
};

}  // namespace onward::sessions
