#include "onward/routes/model/settings.h"

#include "onward/routes/data/features.h"
#include "onward/train/settings.h"

namespace onward::routes {
namespace {

Settings tuned() {
  return {
      .recipe = "tuned",
      .dim = 64,
      .destination_place = true,
      .guide_dim = 48,
      .zones = 128,
      .epochs = 16,
      .patience = 0,
      .batch = 64,
      .group_by_length = false,
      .learning_rate = 0.01,
      .adam = true,
      .table_rate = 0.2,
      .calibrate = true,
      .dropout = 0.3,
      .id_dropout = 0.5,
      .blind_share = 0.25,
  };
}

template <class S>
auto fields_of(S& settings) {
  return [&s = settings](const auto& visit) {
    visit("lpirnn", s.lpirnn);
    visit("dim", s.dim, 2, 4096);
    visit("layers", s.layers, 1, 16);
    visit("destination", s.destination);
    visit("destination_id", s.destination_id);
    visit("destination_place", s.destination_place);
    visit("guide_dim", s.guide_dim, 0, 4096);
    visit("zones", s.zones, 0, 65'536);
    visit("place_features", s.place_features);
    visit("road_features", s.road_features);
    visit("count_features", s.count_features);
    visit("bearing_features", s.bearing_features);
    visit("length_features", s.length_features);
    visit("habit_features", s.habit_features);
    visit("epochs", s.epochs, 1, 10'000);
    visit("patience", s.patience, 0, 10'000);
    visit("batch", s.batch, 1, 65'536);
    visit("group_by_length", s.group_by_length);
    visit("seed", s.seed, 0, 0x1p64);
    visit("learning_rate", s.learning_rate, 0, 1e38);
    visit("adam", s.adam);
    visit("table_rate", s.table_rate, 0, 100);
    visit("calibrate", s.calibrate);
    visit("dropout", s.dropout, 0, 0.95);
    visit("id_dropout", s.id_dropout, 0, 1);
    visit("blind_share", s.blind_share, 0, 1);
    visit("validation_share", s.validation_share, 0, 0.5);
    visit("flagged_share", s.flagged_share, 0, 0.5);
  };
}

}  // namespace

Settings make_settings(const std::string& recipe, const Json& changes) {
  if (recipe != "paper" && recipe != "tuned")
    throw InputError("unknown recipe '{}'; choose tuned or paper", recipe);
  return change_settings(recipe == "paper" ? Settings{} : tuned(), changes);
}

Settings change_settings(Settings settings, const Json& changes) {
  apply_changes(changes, fields_of(settings));
  if (settings.zones > 0 && settings.needs_destination())
    throw InputError(
        "zones are learned from trips whose destination is hidden; raise blind_share or set zones=0");
  if (settings.guided() && (Features::step_width(settings) == 0 || Features::turn_width(settings) == 0))
    throw InputError(
        "guidance needs features of steps and of turns; switch more groups on or set guide_dim=0");
  return settings;
}

Json to_json(const Settings& settings) { return settings_as_json(fields_of(settings)); }

}  // namespace onward::routes
