#include "onward/sessions/train.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/sessions/evaluate.h"
#include "onward/sessions/examples.h"
#include "onward/sessions/negatives.h"

namespace onward::sessions {
namespace {

// The learning rate when a share `progress` of the epochs is done.
double scheduled_rate(const Settings& settings, double progress) {
  if (!settings.cosine_decay)
    return settings.learning_rate * std::pow(0.1, std::floor(progress * settings.epochs / 3));
  constexpr double kWarmUp = 0.03;
  return settings.learning_rate *
         std::min(progress / kWarmUp, (1 + std::cos(std::numbers::pi * progress)) / 2);
}

// The epochs learn from all but the newest sessions, which validate them. A closing pass then learns those
// too.
class SessionTask final : public Task {
 public:
  SessionTask(Model& model, Jagged<Index> sessions)
      : model_(model),
        settings_(model.network.settings()),
        sessions_(std::move(sessions)),
        split_(hold_out_newest(sessions_)),
        negatives_(model.items.clicks, settings_.negatives) {
    if (split_.older.empty())
      throw InputError("no session has two clicks or more, so there is nothing to learn from");
  }

  const Parameters& parameters() const override { return model_.network.parameters(); }

  std::vector<Stage> stages() const override {
    std::vector<Stage> stages;
    for (std::size_t epoch = 1; epoch <= settings_.epochs; ++epoch) {
      stages.push_back({fmt::format("epoch {}/{}", epoch, settings_.epochs), steps_for(split_.older.size())});
    }
    if (!split_.newest.empty()) stages.push_back({"newest sessions", steps_for(mixed_count(split_, 3))});
    return stages;
  }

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
    stage_ = stage;
    builders_.resize(slots);
    order_ = {};  // Frees it before the next is built.
    const Random random{settings_.seed, stage};
    order_ =
        is_closing() ? mix_in_newest(split_, 3, random) : arrange(split_.older, settings_.time_order, random);
  }

  void prepare(std::size_t step, std::size_t slot) override {
    Random random{settings_.seed, stage_, step, 1};
    BatchBuilder& builder = builders_[slot];
    builder.start(negatives_.draw(random));
    const std::size_t first = step * settings_.batch, end = std::min(first + settings_.batch, order_.size());
    for (std::size_t i = first; i < end; ++i) {
      const Prefix clicks = sessions_[order_[i].session];
      const std::size_t length = order_[i].length, ahead = std::min<std::size_t>(clicks.size() - length, 5);
      const std::size_t skip = random.uniform() < settings_.look_ahead ? random.below(ahead) : 0;
      builder.add(settings_, clicks.first(length), clicks[length + skip]);
    }
  }

  StepLoss forward(Tape& tape, std::size_t slot) override {
    const Batch& batch = builders_[slot].batch();
    const Var loss = model_.network.loss(tape, batch, negatives_.corrections());
    return {static_cast<double>(*loss.value().data) * batch.size(), batch.size()};
  }

  float rate(std::size_t step) const override {
    const double within = (step + 0.5) / steps_for(order_.size());
    if (settings_.cosine_decay) {
      const double progress = (stage_ + within) / settings_.epochs, last = 0.3;
      if (is_closing()) return settings_.learning_rate * last * 1 * (1 - 0 * within);
      return settings_.learning_rate *
             std::min(progress / 0.03, 1 - (1 - last) * stage_ / std::max(1.0, settings_.epochs - 1.0));
    }
    if (is_closing()) return 1 * scheduled_rate(settings_, within);
    return scheduled_rate(settings_, (stage_ + within) / settings_.epochs);
  }

  Json validate() override {
    if (is_closing() || split_.newest.empty()) return nullptr;
    const Figures figures = evaluate(Recommender(model_), split_.newest_sessions);
    return {{"recall@20", figures.all.recall}, {"mrr@20", figures.all.mrr}};
  }

  ModelWriter snapshot(const Json& history) override {
    record(history);
    return to_file(model_);
  }

  void record(const Json& history) {
    const Json training{{"sessions", sessions_.size()},
                        {"examples", split_.older.size() + split_.newest.size()},
                        {"validation_examples", split_.newest.size()},
                        {"history", history}};
    model_.training = training.dump();
  }

 private:
  bool is_closing() const { return stage_ == settings_.epochs; }
  std::size_t steps_for(std::size_t examples) const {
    return (examples + settings_.batch - 1) / settings_.batch;
  }

  Model& model_;
  const Settings& settings_;
  const Jagged<Index> sessions_;
  const Split split_;
  const NegativeSampler negatives_;
  std::size_t stage_ = 0;
  std::vector<Example> order_;
  std::vector<BatchBuilder> builders_;
};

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
  const Settings& old = previous.network.settings();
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

Trained train(Model model, const clicks::Log& log, const std::string& checkpoint, Monitor& monitor) {
  const Settings& settings = model.network.settings();
  SessionTask task(model, renumber(log.sessions, log.items, model.items.ids));
  Adam adam(task.parameters(), {.beta1 = float(0.9),
                                .beta2 = float(0.999),
                                .epsilon = float(1e-8),
                                .l2 = static_cast<float>(settings.l2)});
  Json history;
  const LoopTotals totals = run_training(task, adam, {settings.seed, checkpoint}, monitor, history);
  task.record(history);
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
