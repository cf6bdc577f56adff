#include "onward/sessions/scoring/scorer.h"

#include "onward/backend/device.h"
#include "onward/base/parallel.h"

namespace onward::sessions {
namespace {

constexpr std::size_t kWidth = 32;
// So many rows stay in the cache from layer to layer.
constexpr std::size_t kRows = 256;

}  // namespace

// It is so small that bf16 would save nothing.
Scorer::Scorer()
    : parameters_(backend_for({.precision = "fp32"}, Work::kQueries)),
      hidden_(parameters_.add_linear("scorer.hidden", Clues::kCount, kWidth)),
      output_(parameters_.add_linear("scorer.output", Clues::kCount + kWidth, 1)),
      examples_(parameters_.add("scorer.examples", 1, 1)) {}

Scorer::Scorer(const Scorer& other) : Scorer() { copy_values(other.parameters_, parameters_); }

void Scorer::initialise(std::uint64_t seed) { fill_uniform(*hidden_.weight, 0.3f, seed); }

// The clues also reach the output directly, which is all that a small log can teach.
Var Scorer::forward(Tape& tape, std::span<const Clues> clues) const {
  const Var inputs = tape.constant(
      {reinterpret_cast<const float*>(clues.data()), clues.size() * Clues::kCount}, Clues::kCount);
  return linear({inputs, relu(linear(inputs, hidden_))}, output_);
}

void Scorer::adjust(std::span<const Clues> clues, std::span<Scored> items) const {
  const ThreadLimit alone(1);  // Waking another thread takes longer than the work.
  for (std::size_t first = 0; first < clues.size(); first += kRows) {
    const std::span<const Clues> some = clues.subspan(first, std::min(kRows, clues.size() - first));
    const std::span gains = forward(Tape::for_queries(parameters_.backend()), some).read();
    for (std::size_t i = 0; i < some.size(); ++i) items[first + i].score += gains[i];
  }
}

}  // namespace onward::sessions
