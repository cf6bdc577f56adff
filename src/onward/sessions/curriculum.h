#pragma once

#include <vector>

#include "onward/base/jagged.h"
#include "onward/base/random.h"
#include "onward/sessions/settings.h"
#include "onward/train/loop.h"

// Which examples a run learns from, in what order and at what rate.
namespace onward::sessions {

// The first `length` clicks of a session, and the click after them as the target.
struct Example {
  Index session, length;
};

// Whole sessions, so that no prefix of a held-out session is learned early.
struct Split {
  std::vector<Example> older, newest;  // Each oldest first.
  Jagged<Index> newest_sessions;
};

Split hold_out_newest(const Jagged<Index>& sessions);

// The stages of a run. The epochs learn from the older examples, while the newest validate them. A closing
// pass then learns the newest, mixed with some of the others so that those are not forgotten.
class Curriculum {
 public:
  // `continuing` is for a model that has been trained before.
  Curriculum(const Settings& settings, const Jagged<Index>& sessions, bool continuing);

  const Split& split() const { return split_; }
  std::vector<Stage> stages() const;
  bool is_closing(std::size_t stage) const { return stage == settings_.epochs; }

  std::vector<Example> examples(std::size_t stage) const;
  double rate(std::size_t stage, std::size_t step) const;

 private:
  std::size_t steps(std::size_t stage) const;
  std::vector<Example> epoch(Random random) const;
  std::vector<Example> closing_pass(Random random) const;

  Settings settings_;
  Split split_;
  bool continuing_;
};

}  // namespace onward::sessions
