#include "onward/sessions/model/settings.h"

#include <algorithm>
#include <bit>

#include "onward/train/settings.h"

namespace onward::sessions {
namespace {

Settings tuned(std::size_t examples) {
  return {
      .recipe = "tuned",
      .window = 20,
      .edge_layers = false,
      .cosine_scale = 12,
      .positions = true,
      .repeat_bonus = true,
      .item_mean = true,
      .attributes = true,
      .events = true,
      .epochs = 5,
      // A small log needs small batches to make enough steps.
      .batch = std::clamp<std::size_t>(std::bit_floor(examples / 256), 16, 512),
      .learning_rate = 0.004,
      .gentle_decay = true,
      // A small log may be learned by heart after one epoch. On a large one, the last is the best.
      .keep_best = examples < 200'000,
      .l2 = 0,
      .dropout = 0.15,
      .own_dropout = 0.5,
      .negatives = 4096,
      .reversed = 0.4,
      .time_order = 0.7,
      .calibrate = true,
      .scorer = true,
      .replay = 10,
  };
}

template <class S>
auto shape_fields_of(S& settings) {
  return [&s = settings](const auto& visit) {
    visit("dim", s.dim, 1, 4096);
    visit("steps", s.steps, 0, 100);
    visit("hybrid", s.hybrid);
    visit("edge_layers", s.edge_layers);
    visit("cosine_scale", s.cosine_scale, 0, 100);
    visit("positions", s.positions);
    visit("repeat_bonus", s.repeat_bonus);
    visit("item_mean", s.item_mean);
    visit("attributes", s.attributes);
    visit("events", s.events);
  };
}

template <class S>
auto fields_of(S& settings) {
  return [&s = settings](const auto& visit) {
    shape_fields_of(s)(visit);
    visit("window", s.window, 1, 1000);
    visit("epochs", s.epochs, 1, 10'000);
    visit("batch", s.batch, 1, 65'536);
    visit("seed", s.seed, 0, 0x1p64);
    visit("learning_rate", s.learning_rate, 0, 1e38);
    visit("gentle_decay", s.gentle_decay);
    visit("keep_best", s.keep_best);
    visit("l2", s.l2, 0, 1);
    visit("dropout", s.dropout, 0, 0.95);
    visit("own_dropout", s.own_dropout, 0, 1);
    visit("negatives", s.negatives, 0, 1'000'000);
    visit("reversed", s.reversed, 0, 1);
    visit("time_order", s.time_order, 0, 1);
    visit("calibrate", s.calibrate);
    visit("scorer", s.scorer);
    visit("replay", s.replay, 0, 1'000'000);
  };
}

}  // namespace

Settings make_settings(const std::string& recipe, std::size_t examples, const Json& changes) {
  if (recipe != "paper" && recipe != "tuned")
    throw InputError("unknown recipe '{}'; choose tuned or paper", recipe);
  return change_settings(recipe == "paper" ? Settings{} : tuned(examples), changes);
}

Settings change_settings(const Settings& settings, const Json& changes) {
  Settings changed = settings;
  apply_changes(changes, fields_of(changed));
  return changed;
}

Json shape_of(const Settings& settings) { return settings_as_json(shape_fields_of(settings)); }

Json to_json(const Settings& settings) { return settings_as_json(fields_of(settings)); }

}  // namespace onward::sessions
