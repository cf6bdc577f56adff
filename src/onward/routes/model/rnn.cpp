#include "onward/routes/model/rnn.h"

#include <cmath>

namespace onward::routes {

RouteRnn::RouteRnn(const Settings& settings, const TableRows& rows, std::size_t zones, const Backend& backend)
    : settings_(settings), shares_first_row_(rows.shares_first_row()), parameters_(backend) {
  const std::size_t d = settings.dim, edges = rows.edge_rows();
  edges_ = parameters_.add("edges", edges, d);
  for (std::size_t i = 0; i < settings.layers; ++i)
    layers_.push_back(parameters_.add_linear("lstm." + std::to_string(i), 2 * d, 4 * d));
  if (settings.destination && settings.destination_id) {
    destinations_ = parameters_.add("destinations", edges, d);
    by_id_ = {parameters_.add("destination_id.weight", d, 4 * d)};
  }
  if (settings.destination && settings.destination_place)
    by_place_ = {parameters_.add("destination_place.weight", Features::kPlaceWidth, 4 * d)};

  const std::size_t outputs = settings.lpirnn ? rows.turn_rows() : edges;
  if (settings.lpirnn) projection_ = parameters_.add_linear("projection", d, d / 2);
  outputs_ = parameters_.add("outputs", outputs, settings.lpirnn ? d / 2 : d);
  output_biases_ = parameters_.add("output_biases", outputs, 1);

  if (settings.guided()) {
    step_features_ = {parameters_.add("step_features.weight", Features::step_width(settings), d)};
    turn_features_ = {
        parameters_.add("turn_features.weight", Features::turn_width(settings), settings.guide_dim)};
    guide_context_ = parameters_.add_linear("guide_context", d, settings.guide_dim);
    guide_output_ = parameters_.add_linear("guide_output", d, settings.guide_dim);
  }
  if (zones > 0) {
    zones_ = parameters_.add("zones", zones, d);
    zone_query_ = parameters_.add_linear("zone_query", d, d);
    zone_place_ = {parameters_.add("zone_place.weight", Features::kPlaceWidth, d)};
  }
}

void RouteRnn::initialise() {
  constexpr float kPaperBound = 0.03f;
  for (const Parameter& parameter : parameters_) {
    const bool by_inputs = settings_.guided() && parameter.name.ends_with(".weight");
    fill_uniform(parameter, by_inputs ? 1 / std::sqrt(static_cast<float>(parameter.value.rows)) : kPaperBound,
                 settings_.seed);
  }
  for (const Parameter* table : {edges_, destinations_, outputs_, output_biases_}) {
    if (shares_first_row_ && table != nullptr)
      table->edit([](const HostMatrix& rows) { std::ranges::fill(rows.row(0), 0.0f); });
  }
}

void RouteRnn::scale_logits(float scale) {
  for (const Parameter* last : {outputs_, output_biases_, guide_output_.weight, guide_output_.bias}) {
    if (last == nullptr) continue;
    last->edit([&](const HostMatrix& values) {
      for (float& value : values) value *= scale;
    });
  }
}

// The destination is the same at every step, so its part of the gates is worked out once a trip.
Var RouteRnn::first_context(Tape& tape, const Batch& batch, Var bias) const {
  Var context = bias;
  if (destinations_ != nullptr && !batch.destinations.rows().empty()) {
    const Var ids = gather(tape.lookup(destinations_, batch.destinations.rows()), batch.trip_destinations);
    context = add(context, linear(ids, by_id_));
  }
  if (by_place_.weight != nullptr)
    context = add(context, linear(tape.constant(batch.destination_places, Features::kPlaceWidth), by_place_));
  return context;
}

Var RouteRnn::encode(Tape& tape, const Batch& batch, Matrix state) const {
  Var x = dropout(gather(tape.lookup(edges_, batch.edges.rows()), batch.trips.values), settings_.dropout);
  if (settings_.guided())
    x = add(x, linear(tape.constant(batch.step_features, Features::step_width(settings_)), step_features_));
  const std::size_t trips = batch.trips.size();
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Var bias = gather(tape.use(layers_[i].bias), std::span(batch.zeros).first(trips));
    x = lstm(x, batch.trips, i == 0 ? first_context(tape, batch, bias) : bias, tape.use(layers_[i].weight),
             state ? state.slice(i * trips, trips) : state);
    x = dropout(x, settings_.dropout);
  }
  return x;
}

Var RouteRnn::logits(Var steps, const Batch& batch) const {
  Tape& tape = steps.tape();
  const Var outputs = tape.lookup(outputs_, batch.outputs.rows());
  const Var biases = gather(tape.lookup(output_biases_, batch.outputs.rows()), batch.choices.values);
  const Var scores =
      settings_.lpirnn
          ? dots(linear(steps, projection_),
                 dropout(gather(outputs, batch.choices.values), settings_.dropout), batch.choice_rows)
          : dots(steps, outputs, batch.choices);
  const Var learned = add(scores, biases);
  if (!settings_.guided()) return learned;

  const Var turns =
      linear(tape.constant(batch.choice_features, Features::turn_width(settings_)), turn_features_);
  const Var hidden = relu(add(turns, gather(linear(steps, guide_context_), batch.choice_steps)));
  return add(learned, dots(linear(steps, guide_output_), hidden, batch.choice_rows));
}

Var RouteRnn::zone_keys(Tape& tape, const ZoneFacts& zones) const {
  return add(tape.use(zones_), linear(tape.constant(zones.places, Features::kPlaceWidth), zone_place_));
}

Var RouteRnn::zone_logits(Var steps, const Jagged<Index>& candidates, const ZoneFacts& zones) const {
  return add(dots(linear(steps, zone_query_), zone_keys(steps.tape(), zones), candidates),
             gather(steps.tape().constant(zones.log_shares), candidates.values));
}

Var RouteRnn::loss(Tape& tape, const Batch& batch, const ZoneFacts& zones) const {
  const float per_trip = 1.0f / static_cast<float>(batch.trips.size());
  const Var steps = encode(tape, batch);
  if (!batch.zones.empty()) {
    constexpr float kZoneWeight =
        0.1f;  // A zone is far harder to guess than a turn, and must not drown it out.
    const Var queries = linear(gather(steps, batch.blind_steps), zone_query_), keys = zone_keys(tape, zones);
    const Var shares = tape.constant(zones.log_shares);
    const Var answers = add(dots(queries, keys, batch.zones), gather(shares, batch.zones));
    cross_entropy(answers, batch.zones, std::span(batch.zeros).first(batch.zones.size()),
                  kZoneWeight * per_trip, log_sum_exp(queries, keys, shares, batch.zones));
  }
  return cross_entropy(logits(steps, batch), batch.choices, batch.chosen, per_trip);
}

}  // namespace onward::routes
