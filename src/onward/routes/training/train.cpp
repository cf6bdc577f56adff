#include "onward/routes/training/train.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/hash.h"
#include "onward/base/stopwatch.h"
#include "onward/routes/queries/detours.h"
#include "onward/routes/queries/plan.h"
#include "onward/routes/training/embeddings.h"
#include "onward/routes/training/travel_time.h"

namespace onward::routes {
namespace {

constexpr std::size_t kMostDemand = 100'000;
// Fewer validation trips than this are no reason to change an earlier model's calibration or thresholds.
constexpr std::size_t kLeastToRecalibrate = 200;

Sequences sequences_of(const Trips& trips) {
  return {trips.edges, [&trips](std::size_t row) { return std::string(trips.id(row)); },
          is_timed(trips) ? trips.start_times : std::span<const double>()};
}

// Beside the ends of `earlier` trips.
Jagged<Index> sample_demand(const Network& network, const Trips& trips, const Jagged<Index>& earlier,
                            Random random) {
  const std::vector<Index> destinations = destinations_of(trips);
  std::vector<Ends> ends = ends_of(earlier);
  for (std::size_t row = 0; row < trips.size(); ++row) {
    if (trips.has_origin(row) && destinations[row] != kNoEdge)
      ends.push_back({trips.edges[row].front(), destinations[row]});
  }
  std::erase_if(ends, [&](Ends pair) {
    return pair.origin == pair.destination || !network.derived<Reach>().leads(pair.origin, pair.destination);
  });
  random.shuffle(std::span(ends));
  Jagged<Index> demand;
  for (const Ends pair : std::span(ends).first(std::min(ends.size(), kMostDemand)))
    demand.add_row(std::array{pair.origin, pair.destination});
  return demand;
}

// A trip, or a part of a very long one. A step's memory grows with the edges of its batch.
struct Stretch {
  static constexpr std::size_t kMostSteps = 500;

  Index row, first_step;
  std::size_t first_cost;

  Route steps(const Jagged<Index>& trips) const {
    const Route rest = steps_of(trips[row]).subspan(first_step);
    return rest.first(std::min(rest.size(), kMostSteps));
  }
};

std::vector<Stretch> stretches_of(const Network& network, const Jagged<Index>& trips) {
  std::vector<Stretch> stretches;
  for (Index row = 0; row < trips.size(); ++row) {
    Stretch stretch{row, 0, 0};
    stretches.push_back(stretch);
    while (stretch.first_step + Stretch::kMostSteps < steps_of(trips[row]).size()) {
      stretch.first_cost += guidance_size(network, stretch.steps(trips));
      stretch.first_step += Stretch::kMostSteps;
      stretches.push_back(stretch);
    }
  }
  return stretches;
}

class RouteTask final : public Task {
 public:
  RouteTask(Model& model, const HoldOut& split, std::vector<Index> zone_of_edge,
            const std::optional<Inheritance>& inheritance)
      : model_(model),
        settings_(model.settings()),
        split_(split),
        training_(split.training.edges),
        validation_(split.validation.edges),
        guidance_(settings_.steered() ? split.training_guidance : no_hints_),
        validation_guidance_(settings_.steered() ? split.validation_guidance : no_hints_),
        stretches_(stretches_of(*model.network, training_)),
        zone_of_edge_(std::move(zone_of_edge)),
        carried_over_(inheritance ? inheritance->summary() : Json()) {}

  const Parameters& parameters() const override { return model_.rnn.parameters(); }

  std::vector<Stage> stages() const override {
    std::vector<Stage> stages;
    for (std::size_t epoch = 1; epoch <= settings_.epochs; ++epoch)
      stages.push_back({fmt::format("epoch {}/{}", epoch, settings_.epochs), steps()});
    return stages;
  }

  std::uint64_t fingerprint() const override {
    const std::array parts{hash_of(to_json(settings_).dump()),
                           hash_of(model_.network->fingerprint()),
                           hash_of(training_.values),
                           hash_of(training_.offsets),
                           hash_of(validation_.values),
                           hash_of(model_.network->data().lengths),
                           hash_of(model_.turn_counts.counts()),
                           hash_of(model_.rnn.edge_embeddings().read())};
    return hash_of(parts);
  }

  double guessing_loss() const override {
    double sum = 0;
    for (std::size_t row = 0; row < training_.size(); ++row) {
      for (const Index edge : steps_of(training_[row]))
        sum += std::log(model_.network->successors()[edge].size());
    }
    return sum / (training_.values.size() - training_.size());
  }

  void start_stage(std::size_t stage, std::size_t slots) override {
    stage_ = stage;
    builders_.resize(slots, model_.batch_builder());
    Random random{settings_.seed, stage};
    order_.resize(stretches_.size());
    for (Index i = 0; i < order_.size(); ++i) order_[i] = {i, !settings_.destination};
    random.shuffle(std::span(order_));
    for (std::size_t i = 0; i < blind_count(); ++i) order_.push_back({order_[i].stretch, true});
    random.shuffle(std::span(order_));
    if (settings_.group_by_length) group_by_length(random);
  }

  void prepare(std::size_t step, std::size_t slot) override {
    Random random{settings_.seed, stage_, step, 1};
    builders_[slot].start();
    for (std::size_t i = step * settings_.batch; i < std::min((step + 1) * settings_.batch, order_.size());
         ++i) {
      const Stretch stretch = stretches_[order_[i].stretch];
      const Route trip = training_[stretch.row], steps = stretch.steps(training_);
      Example example{.steps = steps, .next = trip[stretch.first_step + steps.size()], .counted = true};
      if (!order_[i].blind) {
        example.destination = trip.back();
        // The way to a break is worth learning, but not the break as a place to go.
        example.hide_id = random.uniform() < settings_.id_dropout ||
                          (settings_.id_dropout > 0 && !split_.training.has_destination(stretch.row));
        if (settings_.steered()) example.guidance = guidance_[stretch.row].subspan(stretch.first_cost);
      } else if (!zone_of_edge_.empty() && destinations_[stretch.row] != kNoEdge) {
        example.zone = zone_of_edge_[destinations_[stretch.row]];
      }
      builders_[slot].add(example);
    }
  }

  StepLoss forward(Tape& tape, std::size_t slot) override {
    const Batch& batch = builders_[slot].batch();
    return {model_.rnn.loss(tape, batch, model_.zone_facts), batch.trips.size(), batch.steps()};
  }

  float rate(std::size_t step) const override {
    if (!settings_.adam) return settings_.learning_rate;
    return settings_.learning_rate * warm_cosine((stage_ + (step + 0.5) / steps()) / settings_.epochs);
  }

  Json validate() override {
    if (validation_.empty()) return nullptr;
    return turn_figures(*model_.network, validation_,
                        score_turns(model_, validation_, validation_guidance_, logit_scale()),
                        count_whole(split_.validation));
  }

  bool may_calibrate() const { return carried_over_.is_null() || validation_.size() >= kLeastToRecalibrate; }

  float logit_scale() const {
    return settings_.calibrate && may_calibrate()
               ? best_logit_scale(model_, validation_, validation_guidance_)
               : 1;
  }

  ModelWriter snapshot(const Json& history) override {
    record(history);
    return to_file(model_);
  }

  void record(const Json& history, const Json& faults = Json::object()) {
    Json training{{"trips", count_whole(split_.training) + count_whole(split_.validation)},
                  {"pieces", training_.size() + validation_.size()},
                  {"validation_trips", count_whole(split_.validation)},
                  {"epochs", history.size()},
                  {"history", history}};
    if (!carried_over_.is_null()) training["carried_over"] = carried_over_;
    training.update(faults);
    model_.training = training.dump();
  }

 private:
  struct Sample {
    Index stretch;
    bool blind;
  };

  // Sorts within pools of batches, so that a batch still differs from epoch to epoch, and shuffles the
  // batches.
  void group_by_length(Random& random) {
    constexpr std::size_t kPool = 32;
    const std::size_t size = settings_.batch, batches = order_.size() / size;
    const auto batch = [&](std::size_t i) { return order_.begin() + i * size; };
    for (std::size_t first = 0; first < batches; first += kPool) {
      std::ranges::stable_sort(batch(first), batch(std::min(first + kPool, batches)), {}, [&](Sample sample) {
        return stretches_[sample.stretch].steps(training_).size();
      });
    }
    for (std::size_t left = batches; left > 1; --left) {
      if (const std::size_t other = random.below(left); other != left - 1)
        std::swap_ranges(batch(left - 1), batch(left), batch(other));
    }
  }

  std::size_t blind_count() const {
    return settings_.destination ? std::ceil(settings_.blind_share * stretches_.size()) : 0;
  }
  std::size_t steps() const {
    return (stretches_.size() + blind_count() + settings_.batch - 1) / settings_.batch;
  }

  Model& model_;
  const Settings& settings_;
  const HoldOut& split_;
  const Jagged<Index>&training_, &validation_;
  const Jagged<PackedCost> no_hints_{};
  const Jagged<PackedCost>&guidance_, &validation_guidance_;
  const std::vector<Stretch> stretches_;
  const std::vector<Index> zone_of_edge_, destinations_ = destinations_of(split_.training);
  const Json carried_over_;
  std::size_t stage_ = 0;
  std::vector<Sample> order_;
  std::vector<BatchBuilder> builders_;
};

std::unique_ptr<Optimiser> make_optimiser(const Model& model) {
  if (!model.settings().adam) return std::make_unique<RmsProp>(model.rnn.parameters(), RmsPropSettings{});
  return std::make_unique<Adam>(model.rnn.parameters(),
                                AdamSettings{.lookup_rate = static_cast<float>(model.settings().table_rate)});
}

Zoning zoning_for(const Dataset& dataset, const Trips& training, const Settings& settings) {
  const std::optional<Inheritance>& inheritance = dataset.inheritance();
  if (inheritance && !inheritance->zones().edges.empty())
    return extend_zones(*dataset.network(), inheritance->zones(), training);
  return make_zones(*dataset.network(), training, settings.zones, {settings.seed});
}

// The model before its first step: new, or with all that an earlier one has learned.
Model starting_model(const Dataset& dataset, const HoldOut& split, Zones zones, const TrainOptions& options,
                     Monitor& monitor) {
  const Network& network = *dataset.network();
  const std::optional<Inheritance>& inheritance = dataset.inheritance();
  // A file of embeddings may give any edge a vector, and so may an earlier model that has a row for each.
  const bool needs_all_rows =
      !options.embeddings.empty() || (inheritance && !inheritance->previous().rows.shares_first_row());
  Model model(options.settings, dataset.network(), split.turn_counts, std::move(zones),
              needs_all_rows ? std::vector<Index>() : edges_worth_a_row(network, split.turn_counts),
              backend_for(options.device, Work::kTraining));
  model.grid = dataset.grid();
  model.demand =
      sample_demand(network, dataset.trips(), inheritance ? inheritance->demand() : Jagged<Index>(),
                    {options.settings.seed});
  model.rnn.initialise();
  if (inheritance) {
    inheritance->give_weights(model);
    model.sketch = inheritance->previous().sketch;
    if (const double share = learned_share(model, dataset.trips()).value_or(0); share > 0) {
      monitor.on_note(fmt::format(
          "the model has learned from about {:.0f}% of these trips before, and they now count twice; give "
          "--from only the new days",
          100 * share));
    }
  }
  model.sketch.add(sequences_of(dataset.trips()), model.rnn.parameters());
  if (!options.embeddings.empty())
    model.rnn.edge_embeddings().edit(
        [&](const HostMatrix& rows) { read_embeddings(options.embeddings, network, rows, monitor); });
  return model;
}

}  // namespace

Trained fit(const Dataset& dataset, const TrainOptions& options, Monitor& monitor) {
  const std::shared_ptr<const Network>& network = dataset.network();
  const Trips& trips = dataset.trips();
  const Settings& settings = options.settings;
  if (settings.destination && !settings.guided() && !settings.destination_id && !network->has_geometry())
    throw InputError(
        "the network has no coordinates, so a destination needs its embedding; add nodes.csv or set "
        "destination_id=true");
  const table::TimeZone zone(options.time_zone.empty() ? "UTC" : options.time_zone);
  const Model* previous = dataset.inheritance() ? &dataset.inheritance()->previous() : nullptr;
  const Stopwatch clock;
  const std::shared_ptr<const HoldOut> split = dataset.split(settings, monitor);
  const double guidance_seconds = clock.seconds();
  const Jagged<Index>& validation = split->validation.edges;
  Zoning zoning = zoning_for(dataset, split->training, settings);
  Model model = starting_model(dataset, *split, std::move(zoning.zones), options, monitor);

  RouteTask task(model, *split, std::move(zoning.zone_of_edge), dataset.inheritance());
  Json history;
  const LoopSettings loop{.seed = settings.seed,
                          .checkpoint = options.checkpoint,
                          .judge_by = settings.patience > 0 ? "nll_per_trip" : "",
                          .patience = settings.patience,
                          .checkpoint_seconds = options.checkpoint_seconds,
                          .continuing = previous != nullptr};
  const LoopTotals totals = run_training(task, *make_optimiser(model), loop, monitor, history);
  task.record(history, totals.faults());
  model.rnn.scale_logits(task.logit_scale());

  // Only once they have set the thresholds may the validation trips join the counts.
  const bool keeps_thresholds = previous != nullptr && !previous->thresholds.empty() &&
                                why_no_flags(*previous).empty() && !task.may_calibrate();
  model.thresholds = keeps_thresholds ? previous->thresholds : detour_thresholds(model, validation);
  if (const std::string why = why_no_flags(model); !why.empty()) monitor.on_note(why);
  if (options.on_held_out && !validation.empty())
    options.on_held_out(model, split->training, split->validation);
  for (std::size_t row = 0; row < validation.size(); ++row) model.turn_counts.add(validation[row], 1);
  model.turn_counts.find_landmarks();

  const Stopwatch time_clock;
  learn_travel_times(model, trips, {zone, settings.seed, previous != nullptr ? &previous->times : nullptr},
                     monitor);
  return {std::move(model), totals, guidance_seconds, time_clock.seconds()};
}

Trained fit(const Dataset& dataset, const Settings& settings, Monitor& monitor) {
  return fit(dataset, TrainOptions{settings}, monitor);
}

Trained train(std::shared_ptr<const Network> network, const Trips& trips, const TrainOptions& options,
              Monitor& monitor) {
  return fit(prepare(std::move(network), trips, options.grid), options, monitor);
}

std::optional<double> learned_share(const Model& model, const Trips& trips) {
  return model.sketch.learned_share(sequences_of(trips));
}

Json Trained::summary() const {
  Json summary{{"recipe", model.settings().recipe}, {"edges", model.network->edge_count()}};
  summary.update(Json::parse(model.training));
  summary.update({{"kept_epoch", totals.kept_stage + 1},
                  {"guidance_seconds", guidance_seconds},
                  {"travel_time_seconds", travel_time_seconds},
                  {"seconds", totals.seconds},
                  {"transitions_per_second", totals.transitions_per_second()},
                  {"backend", model.rnn.parameters().backend().name}});
  return summary;
}

}  // namespace onward::routes
