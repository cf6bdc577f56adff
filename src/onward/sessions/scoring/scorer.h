#pragma once

#include "onward/nn/ops.h"
#include "onward/sessions/scoring/evidence.h"

namespace onward::sessions {

// A small network that says from an item's clues what to add to its logit. The sum estimates the logarithm of
// the item's chance. A default one adds nothing.
class Scorer {
 public:
  Scorer();
  Scorer(const Scorer& other);
  Scorer(Scorer&&) = default;
  Scorer& operator=(const Scorer& other) { return *this = Scorer(other); }
  Scorer& operator=(Scorer&&) = default;
  ~Scorer() = default;

  // Makes it able to learn. It still adds nothing.
  void initialise(std::uint64_t seed);

  // A column, with a row for each of the clues.
  Var forward(Tape& tape, std::span<const Clues> clues) const;
  // Adds to the score of each item what its clues are worth.
  void adjust(std::span<const Clues> clues, std::span<Scored> items) const;

  const Parameters& parameters() const { return parameters_; }
  // Adds this to every score.
  void raise_level(float by) { output_.bias->fill(output_.bias->read()[0] + by); }
  // How many examples it has learned from.
  float examples() const { return examples_->read()[0]; }
  void set_examples(float count) { examples_->fill(count); }

 private:
  Parameters parameters_;
  Linear hidden_, output_;
  const Parameter* examples_;
};

}  // namespace onward::sessions
