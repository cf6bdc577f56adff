#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "onward/base/random.h"
#include "onward/base/ranks.h"
#include "onward/sessions/data/session_view.h"
#include "onward/sessions/model/settings.h"
#include "onward/train/loop.h"

// Which examples a run learns from, in what order and at what rate. With several ranks, all of that is
// decided for the whole log, so that each step has the same examples as in a single process.
namespace onward::sessions {

inline bool is_learned(const clicks::Events& sessions, const std::vector<bool>& learned_events,
                       std::size_t session) {
  return !learned_events.empty() &&
         std::all_of(learned_events.begin() + sessions.offsets[session],
                     learned_events.begin() + sessions.offsets[session + 1], std::identity());
}

// Holds out the newest whole sessions, so that no prefix of a held-out session is learned early.
struct HoldOut {
  // `learned_events` flags those that the model has learned before, or is empty.
  explicit HoldOut(const clicks::Events& sessions, const Share& share = {},
                   const std::vector<bool>& learned_events = {});

  // How many examples the whole log has. The older are numbered first, and both from old to new.
  std::size_t older = 0, newest = 0;
  std::size_t learned = 0;  // Of the older, those whose sessions were learned before. They come first of all.
  // These are of the sessions given.
  std::vector<std::size_t> first_examples;  // The number of each one's first example.
  std::size_t first_held_out;               // No session before it is held out.
  std::vector<std::size_t> held_out;
  clicks::Events newest_sessions;
};

// The first `length` clicks of a session, and the click after them as the target.
struct Example {
  Index session, length;
  Index place;  // In its step's batch.
};

// The stages of a run. The epochs learn from the older examples, while the newest validate them. A closing
// pass then learns the newest, mixed with some of the others so that those are not forgotten. Of examples
// that were learned before, each epoch replays only a sample, so that a run costs what its new examples do.
class Curriculum {
 public:
  // `continuing` is for a model that has been trained before. The sessions and their split must outlive this.
  Curriculum(const Settings& settings, const clicks::Events& sessions, const HoldOut& split, bool continuing);

  std::vector<Stage> stages() const;
  bool is_closing(std::size_t stage) const { return stage == settings_.epochs; }

  // For each step, the examples of its batch that are from this rank's sessions.
  Jagged<Example> examples(std::size_t stage) const;
  // Makes `events` one session: the example's newest events, as many as the window holds, and then its
  // target. `reversed` reads the session from its end, so that any times fall.
  void read(Example example, bool reversed, clicks::Events& events) const;
  std::size_t batch_size(std::size_t stage, std::size_t step) const;
  double rate(std::size_t stage, std::size_t step) const;

 private:
  std::size_t replayed() const;
  std::optional<std::size_t> turn_of(std::size_t number, std::size_t stage) const;
  std::size_t example_count(std::size_t stage) const;
  std::size_t steps(std::size_t stage) const;
  template <class Visit>
  void for_each_example(std::size_t end, const Visit& visit) const;
  Jagged<Example> epoch(std::size_t stage, Random random) const;
  Jagged<Example> closing_pass(Random random) const;

  Settings settings_;
  const clicks::Events& sessions_;
  const HoldOut& split_;
  bool continuing_;
};

}  // namespace onward::sessions
