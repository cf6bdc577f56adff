#include "onward/sessions/train.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/sessions/calibrate.h"
#include "onward/sessions/curriculum.h"
#include "onward/sessions/negatives.h"

namespace onward::sessions {
namespace {

class SessionTask final : public Task {
 public:
  OnHeldOut on_held_out;

  SessionTask(Model& model, Jagged<Index> sessions)
      : model_(model),
        settings_(model.network.settings()),
        sessions_(std::move(sessions)),
        curriculum_(settings_, sessions_, model.is_trained()),
        negatives_(model.items.clicks, settings_.negatives) {}

  const Parameters& parameters() const override { return model_.network.parameters(); }
  std::vector<Stage> stages() const override { return curriculum_.stages(); }

  std::uint64_t fingerprint() const override {
    const Texts& ids = model_.items.ids.ids();
    const std::array parts{hash_of(to_json(settings_).dump()),
                           hash_of(sessions_.values),
                           hash_of(sessions_.offsets),
                           hash_of(ids.values),
                           hash_of(ids.offsets),
                           hash_of(model_.network.embeddings().values())};
    return hash_of(parts);
  }

  void start_stage(std::size_t stage, std::size_t slots) override {
    if (on_held_out && stage == settings_.epochs) on_held_out(model_);
    stage_ = stage;
    builders_.resize(slots);
    order_ = std::vector<Example>();  // Frees it before the next is built.
    order_ = curriculum_.examples(stage);
  }

  void prepare(std::size_t step, std::size_t slot) override {
    Random random{settings_.seed, stage_, step, 1};
    BatchBuilder& builder = builders_[slot];
    builder.start(negatives_.draw(random));
    const std::size_t first = step * settings_.batch, end = std::min(first + settings_.batch, order_.size());
    // The last epoch and the closing pass put the true order right again.
    const double reversed_share = stage_ + 1 < settings_.epochs ? settings_.reversed : 0;
    std::vector<Index> backwards;
    for (std::size_t i = first; i < end; ++i) {
      const Prefix session = sessions_[order_[i].session];
      const std::size_t length = order_[i].length;
      if (random.uniform() < reversed_share) {
        const auto target = session.rbegin() + length;
        backwards.assign(target - std::min(length, settings_.window), target);
        builder.add(settings_, backwards, *target);
      } else {
        builder.add(settings_, session.first(length), session[length]);
      }
    }
  }

  StepLoss forward(Tape& tape, std::size_t slot) override {
    const Batch& batch = builders_[slot].batch();
    const Var loss = model_.network.loss(tape, batch, negatives_.corrections());
    return {static_cast<double>(*loss.value().data) * batch.size(), batch.size()};
  }

  float rate(std::size_t step) const override { return curriculum_.rate(stage_, step); }

  Json validate() override {
    const Split& split = curriculum_.split();
    if (curriculum_.is_closing(stage_) || split.newest.empty()) return nullptr;
    const Recommender recommender(model_);
    const Accuracy accuracy = evaluate(recommender, split.newest_sessions).all;
    Json figures{{"recall@20", accuracy.recall}, {"mrr@20", accuracy.mrr}};
    if (settings_.repeat_bonus && settings_.calibrate && stage_ + 1 == settings_.epochs) {
      figures["repeat_shift"] = choose_repeat_shift(model_, recommender, split.newest_sessions, accuracy);
    }
    return figures;
  }

  ModelWriter snapshot(const Json& history) override {
    record(history);
    return to_file(model_);
  }

  void finish(const Json& history) {
    record(history);
    // Only now, or the closing pass would learn to undo it.
    const double shift = history[settings_.epochs - 1].value("/validation/repeat_shift"_json_pointer, 0.0);
    if (shift != 0) model_.network.repeat_bias() += static_cast<float>(shift);
  }

 private:
  void record(const Json& history) {
    const Split& split = curriculum_.split();
    const Json training{{"sessions", sessions_.size()},
                        {"examples", split.older.size() + split.newest.size()},
                        {"validation_examples", split.newest.size()},
                        {"history", history}};
    model_.training = training.dump();
  }

  Model& model_;
  const Settings& settings_;
  const Jagged<Index> sessions_;
  const Curriculum curriculum_;
  const NegativeSampler negatives_;
  std::size_t stage_ = 0;
  std::vector<Example> order_;
  std::vector<BatchBuilder> builders_;
};

AdamSettings adam_settings(const Model& model) {
  const Settings& settings = model.network.settings();
  AdamSettings adam{.l2 = static_cast<float>(settings.l2)};
  // A model file does not keep Adam's state. Starting from none, Adam would blow the faint gradients of items
  // that the new log lacks up to full steps, and so erase them. This floor stands in for the lost state.
  if (model.is_trained()) adam.epsilon = 0.1f / static_cast<float>(settings.batch);
  return adam;
}

Model untrained(Items items, const clicks::Log& log, const Settings& settings, const Device& device) {
  std::vector<Index> numbers(log.items.size());
  for (Index item = 0; item < numbers.size(); ++item) numbers[item] = items.ids.add(log.items[item]);
  items.clicks.resize(items.size());
  for (const Index item : log.sessions.values) ++items.clicks[numbers[item]];
  SrGnn network(settings, items.size(), backend_for(device, Work::kTraining));
  network.initialise();
  return {std::move(items), std::move(network)};
}

}  // namespace

Model new_model(const clicks::Log& log, const std::string& recipe, const Json& changes,
                const Device& device) {
  const std::size_t examples = log.sessions.values.size() - log.sessions.size();
  return untrained(Items(), log, make_settings(recipe, examples, changes), device);
}

Model continued_model(const Model& previous, const clicks::Log& log, const Json& changes,
                      const Device& device) {
  Settings old = previous.network.settings();
  old.epochs = 2;  // More would overfit the new days.
  const Settings settings = change_settings(old, changes);
  if (shape_of(settings) != shape_of(old)) {
    throw InputError("a model that is trained further keeps its shape: {}", shape_of(old).dump());
  }
  Model model = untrained(previous.items, log, settings, device);
  auto learned = previous.network.parameters().begin();
  for (const Parameter& parameter : model.network.parameters())
    std::ranges::copy((learned++)->value.values(), parameter.value.data);
  model.training = previous.training;
  return model;
}

Trained train(Model model, const clicks::Log& log, const std::string& checkpoint, Monitor& monitor,
              const OnHeldOut& on_held_out) {
  const Settings& settings = model.network.settings();
  SessionTask task(model, renumber(log.sessions, log.items, model.items.ids));
  Adam adam(task.parameters(), adam_settings(model));
  Json history;
  task.on_held_out = on_held_out;
  const LoopSettings loop{.seed = settings.seed,
                          .checkpoint = checkpoint,
                          .judge_by = settings.keep_best ? "mrr@20" : "",
                          .higher_is_better = true};
  const LoopTotals totals = run_training(task, adam, loop, monitor, history);
  task.finish(history);
  return {std::move(model), totals};
}

Json Trained::summary() const {
  Json summary{{"recipe", model.network.settings().recipe}, {"items", model.items.size()}};
  summary.update(Json::parse(model.training));
  summary.update({{"epochs", model.network.settings().epochs},
                  {"seconds", totals.seconds},
                  {"transitions_per_second", totals.transitions_per_second()},
                  {"backend", model.network.parameters().backend().name}});
  return summary;
}

}  // namespace onward::sessions
