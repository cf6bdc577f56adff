#include "onward/sessions/training/train.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/sessions/data/catalogue.h"
#include "onward/sessions/data/events.h"
#include "onward/sessions/model/new_items.h"
#include "onward/sessions/training/calibrate.h"
#include "onward/sessions/training/negatives.h"
#include "onward/sessions/training/scoring_run.h"

namespace onward::sessions {
namespace {

using OnHeldOut = decltype(FitOptions::on_held_out);

class SessionTask final : public Task {
 public:
  SessionTask(Model& model, const clicks::Log& log, const HoldOut& split, ScoringRun& scoring,
              std::optional<double> settled_shift, OnHeldOut on_held_out)
      : model_(model),
        settings_(model.network.settings()),
        log_(log),
        split_(split),
        numbers_(numbers_in(model.items.ids, log.items)),
        types_(type_numbers(model.items, log)),
        curriculum_(settings_, log.sessions, split, model.is_trained()),
        validation_(model, log, split, settled_shift),
        scoring_(scoring),
        negatives_(model.items.clicks, settings_.negatives),
        on_held_out_(std::move(on_held_out)),
        shift_(settled_shift.value_or(0)) {}

  const Ranks& ranks() const override { return *log_.share.ranks; }
  const Parameters& parameters() const override { return model_.network.parameters(); }
  std::vector<Stage> stages() const override { return curriculum_.stages(); }

  std::uint64_t fingerprint() const override {
    // A sum, which is the same however the sessions are shared out.
    std::size_t sessions = 0;
    for (std::size_t i = 0; i < log_.sessions.size(); ++i) {
      const SessionView session(log_.sessions, i);
      sessions +=
          hash_of(session.times(), hash_of(session.types(), hash_of(session.items(), log_.share.place(i))));
    }
    const Texts& ids = model_.items.ids.ids();
    const std::array parts{hash_of(to_json(settings_).dump()),
                           ranks().total(sessions),
                           hash_of(numbers_),
                           hash_of(ids.values),
                           hash_of(ids.offsets),
                           model_.network.item_encoder().fingerprint()};
    return hash_of(parts);
  }

  double guessing_loss() const override { return std::log(model_.items.size()); }

  void start_stage(std::size_t stage, std::size_t slots) override {
    batches_ = {};  // Frees them before the next are built.
    if (curriculum_.is_closing(stage)) {
      if (on_held_out_) on_held_out_(model_);
      shift_ = validation_.repeat_shift();
      validation_.with_shift(shift_, [&] { scoring_.fit(split_); });
    }
    stage_ = stage;
    builders_.resize(slots);
    parts_.resize(slots);
    batches_ = curriculum_.examples(stage);
  }

  void prepare(std::size_t step, std::size_t slot) override {
    Random random{settings_.seed, stage_, step, 1};
    BatchBuilder& builder = builders_[slot];
    builder.start(negatives_.draw(random), curriculum_.batch_size(stage_, step));
    // The last epoch and the closing pass put the true order right again.
    const double reversed_share = stage_ + 1 < settings_.epochs ? settings_.reversed : 0;
    std::vector<bool> reversed(builder.batch().whole_size);
    std::generate(reversed.begin(), reversed.end(), [&] { return random.uniform() < reversed_share; });

    clicks::Events events;
    for (const Example example : batches_[step]) {
      curriculum_.read(example, reversed[example.place], events);
      for (Index& item : events.values) item = numbers_[item];
      for (Index& type : events.types) type = types_[type];
      // Backwards, a purchase would lead to a view.
      hide_details(events, reversed[example.place], {settings_.seed, stage_, step, 2, example.place});
      const SessionView session(events, 0);
      builder.add(settings_, session.first(session.size() - 1), session.items().back(), example.place);
    }
    model_.network.item_encoder().find_parts(builder.batch().items, random.bits(), parts_[slot]);
  }

  StepLoss forward(Tape& tape, std::size_t slot) override {
    const Batch& batch = builders_[slot].batch();
    if (batch.size() == 0) return {};
    return {model_.network.loss(tape, batch, negatives_.corrections(), parts_[slot]), batch.whole_size,
            batch.size()};
  }

  float rate(std::size_t step) const override { return curriculum_.rate(stage_, step); }

  Json validate() override { return curriculum_.is_closing(stage_) ? Json() : validation_.figures(); }

  ModelWriter snapshot(const Json& history) override {
    record(history);
    return to_file(model_);
  }

  void finish(const Json& history, const LoopTotals& totals) {
    Json findings = totals.faults();
    if (shift_ != 0) findings["repeat_shift"] = shift_;
    record(history, findings);
    model_.network.item_encoder().put_together();
    // Only now, or the closing pass would learn to undo it.
    if (shift_ != 0)
      model_.network.set_repeat_bias(model_.network.repeat_bias() + static_cast<float>(shift_));
  }

 private:
  void record(const Json& history, const Json& findings = Json::object()) {
    Json training{{"sessions", log_.session_count()},
                  {"examples", split_.older + split_.newest},
                  {"validation_examples", split_.newest},
                  {"history", history}};
    training.update(findings);
    model_.training = training.dump();
  }

  Model& model_;
  const Settings& settings_;
  const clicks::Log& log_;
  const HoldOut& split_;
  const std::vector<Index> numbers_;  // The model's, for each item of the log.
  const std::vector<Index> types_;    // And for each of its event types.
  const Curriculum curriculum_;
  const Validation validation_;
  ScoringRun& scoring_;
  const NegativeSampler negatives_;
  const OnHeldOut on_held_out_;
  std::size_t stage_ = 0;
  double shift_;  // Of the repeat bonus.
  Jagged<Example> batches_;
  std::vector<BatchBuilder> builders_;
  std::vector<ItemParts> parts_;
};

AdamSettings adam_settings(const Model& model) {
  const Settings& settings = model.network.settings();
  AdamSettings adam{.l2 = static_cast<float>(settings.l2)};
  // A model file does not keep Adam's state. Starting from none, Adam would blow the faint gradients of items
  // that the new log lacks up to full steps, and so erase them. This floor stands in for the lost state.
  if (model.is_trained()) adam.epsilon = 0.1f / static_cast<float>(settings.batch);
  return adam;
}

void check_shape(const Model& previous, const Settings& settings) {
  const Json kept = shape_of(previous.network.settings()), wanted = shape_of(settings);
  for (const auto& setting : kept.items()) {
    if (wanted[setting.key()] != setting.value())
      throw InputError("a model that is trained further keeps its shape, so {} stays {}", setting.key(),
                       setting.value().dump());
  }
}

// With random weights, but for those that a previous model has.
Model starting_model(const Model* previous, const clicks::Log& log, const ItemTable* table,
                     const Settings& settings, const Device& device, Monitor& monitor) {
  if (previous != nullptr) check_shape(*previous, settings);
  const Items* known = previous != nullptr ? &previous->items : nullptr;
  Items items = make_catalogue(known != nullptr ? *known : Items(), log, table, monitor, settings);
  SrGnn network(settings, items, backend_for(device, Work::kTraining));
  network.initialise();
  if (previous != nullptr) network.take_weights(previous->network);
  start_items(network, items, known, table, monitor);
  if (previous == nullptr) return {std::move(items), std::move(network)};
  return {std::move(items), std::move(network), previous->training,
          previous->sketch, previous->scoring,  previous->ledger};
}

Sequences sequences_of(const clicks::Log& log, const Jagged<Index>& sessions) {
  return {sessions, [&log](std::size_t session) { return log.name(session); }};
}

// A scorer was fitted to the repeat bonus as it is, so under --from that keeps its shift. Training runs
// without.
std::optional<double> take_shift(Model& model, const ScoringRun& scoring) {
  if (!scoring.has_scorer() || !model.network.settings().repeat_bonus) return std::nullopt;
  const double shift = Json::parse(model.training).value("repeat_shift", 0.0);
  model.network.set_repeat_bias(model.network.repeat_bias() - static_cast<float>(shift));
  return shift;
}

LoopTotals train_network(Model& model, const clicks::Log& log, const HoldOut& split, ScoringRun& scoring,
                         const FitOptions& options, Monitor& monitor) {
  const Settings& settings = model.network.settings();
  if (split.learned > 0 && split.learned == split.older + split.newest) {
    monitor.on_note(
        "The network stays as it is, with nothing new to learn. To train on all of the log again, set replay "
        "to 0");
    model.network.item_encoder().put_together();
    return {};
  }
  SessionTask task(model, log, split, scoring, take_shift(model, scoring), options.on_held_out);
  Adam adam(task.parameters(), adam_settings(model));
  Json history;
  const LoopSettings loop{
      .seed = settings.seed,
      .checkpoint = options.checkpoint,
      .judge_by = settings.keep_best ? "mrr@20" : "",
      .higher_is_better = true,
      // A lead of two clicks is chance, and the last epoch alone reads no session backwards.
      .margin = settings.reversed > 0 ? 2.0 / (split.newest + 1) : 0,
      .continuing = model.is_trained()};
  LoopTotals totals = run_training(task, adam, loop, monitor, history);
  task.finish(history, totals);
  return totals;
}

Trained learn(Model model, const clicks::Log& log, const HoldOut& split, const FitOptions& options,
              Monitor& monitor) {
  model.sketch.add(sequences_of(log, renumber(Jagged<Index>(log.sessions), log.items, model.items.ids)),
                   model.network.parameters(), *log.share.ranks);
  ScoringRun scoring(model, log, monitor);
  std::optional<HoldOut> replaying;
  if (scoring.knows_some() && model.network.settings().replay > 0)
    replaying.emplace(log.sessions, log.share, scoring.learned());
  const LoopTotals totals =
      train_network(model, log, replaying ? *replaying : split, scoring, options, monitor);
  scoring.finish();
  return {std::move(model), totals};
}

}  // namespace

Trained fit(const Dataset& dataset, const Settings& settings, Monitor& monitor, FitOptions options) {
  // A caller may have set any member to anything.
  const Settings checked = change_settings(settings, to_json(settings));
  Model model = starting_model(options.start.get(), dataset.log(), dataset.item_table(), checked,
                               options.device, monitor);
  options.start.reset();
  return learn(std::move(model), dataset.log(), dataset.split(), options, monitor);
}

Settings continued_settings(const Model& previous, const Json& changes) {
  Settings old = previous.network.settings();
  old.epochs = 4;                                          // More would overfit the new days.
  if (old.recipe == "tuned" && previous.ledger.empty()) {  // From a release that had neither.
    const Settings now = make_settings(old.recipe, 0, Json::object());
    old.scorer = now.scorer;
    old.replay = now.replay;
  }
  return change_settings(old, changes);
}

Model new_model(const clicks::Log& log, const std::string& recipe, const Json& changes,
                const Device& device) {
  Monitor silent;
  return starting_model(nullptr, log, nullptr, make_settings(recipe, log, changes), device, silent);
}

Model continued_model(const Model& previous, const clicks::Log& log, const Json& changes,
                      const Device& device) {
  Monitor silent;
  return starting_model(&previous, log, nullptr, continued_settings(previous, changes), device, silent);
}

Trained train(Model model, const clicks::Log& log, const std::string& checkpoint, Monitor& monitor) {
  return learn(std::move(model), log, HoldOut(log.sessions, log.share), {.checkpoint = checkpoint}, monitor);
}

std::optional<double> learned_share(const Model& model, const clicks::Log& log) {
  // Training may have left rare items out of the same sessions.
  return model.sketch.learned_share(sequences_of(
      log, known_clicks(renumber(log.sessions, log.items, model.items.ids), model.items.size())));
}

Json Trained::summary() const {
  Json summary{{"recipe", model.network.settings().recipe}, {"items", model.items.size()}};
  summary.update(Json::parse(model.training));
  summary.update({{"epochs", totals.epochs.size()},
                  {"kept_epoch", std::min(totals.kept_stage + 1, totals.epochs.size())},
                  {"seconds", totals.seconds},
                  {"transitions_per_second", totals.steps > 0 ? totals.transitions_per_second() : 0},
                  {"backend", model.network.parameters().backend().name}});
  if (totals.ranks > 1) {
    summary.update({{"ranks", totals.ranks},
                    {"steps", totals.steps},
                    {"summed_bytes_per_step", totals.exchanged.summed / totals.steps},
                    {"gathered_bytes_per_step", totals.exchanged.gathered / totals.steps}});
  }
  return summary;
}

}  // namespace onward::sessions
