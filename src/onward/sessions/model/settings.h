#pragma once

#include <cstddef>
#include <string>

#include "onward/base/json.h"

namespace onward::sessions {

// A recipe is a value of these. The defaults are the paper's; docs/session-model.md explains each.
struct Settings {
  std::string recipe = "paper";

  // The model.
  std::size_t dim = 100;
  std::size_t steps = 1;      // Of gated propagation.
  std::size_t window = 200;   // How many of a session's newest clicks count.
  bool hybrid = true;         // The last click joins the session's vector.
  bool edge_layers = true;    // Neighbours pass through a layer before their mean is taken.
  double cosine_scale = 0;    // Scores are cosines times this, or plain dot products if it is 0.
  bool positions = false;     // Attention knows each click's age and how often its item was clicked.
  bool repeat_bonus = false;  // Items already in the session get a learned bonus.
  bool item_mean = false;     // A weighted mean of the clicked items joins the session's vector.
  bool attributes = false;    // Items are also made of what the item table says of them.
  bool events = false;        // Attention knows each event's type and the pauses around it.

  // Training.
  std::size_t epochs = 6;
  std::size_t batch = 100;
  std::size_t seed = 1;
  double learning_rate = 1e-3;
  bool gentle_decay = false;  // The rate falls a little each epoch, and not tenfold every three.
  bool keep_best = true;      // The closing pass starts from the epoch with the best validation MRR.
  double l2 = 1e-5;
  double dropout = 0;
  double own_dropout = 0;     // How often a rare item must do with its attributes alone.
  std::size_t negatives = 0;  // Items sampled for each step's softmax, or 0 for all.
  double reversed = 0;        // The share of sessions read backwards, in all epochs but the last.
  double time_order = 0;      // From 0, shuffled, to 1, strictly from old sessions to new.
  bool calibrate = false;     // The repeat bonus is corrected on the validation sessions.
  bool scorer = false;        // Counts stand beside the network, and a small network weighs both.
  std::size_t replay = 0;     // Examples learned before that an epoch takes for each new one, or 0 for all.
};

// A recipe's settings for a log of so many examples. `changes` is an object of values that replace them.
Settings make_settings(const std::string& recipe, std::size_t examples, const Json& changes);
Settings change_settings(const Settings& settings, const Json& changes);
Json to_json(const Settings& settings);
// The settings that give the weights their meaning.
Json shape_of(const Settings& settings);

}  // namespace onward::sessions
