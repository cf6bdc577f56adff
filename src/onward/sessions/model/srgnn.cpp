#include "onward/sessions/model/srgnn.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace onward::sessions {

SrGnn::SrGnn(const Settings& settings, ItemShape items, const Backend& backend)
    : settings_(settings), parameters_(backend), item_encoder_(settings, std::move(items), parameters_) {
  const std::size_t d = settings.dim;
  Parameters& p = parameters_;
  if (settings.edge_layers) {
    in_ = {p.add_linear("edge_in", d, d), p.add("edge_in.offset", 1, d)};
    out_ = {p.add_linear("edge_out", d, d), p.add("edge_out.offset", 1, d)};
  }
  input_gates_ = p.add_linear("input_gates", 2 * d, 3 * d);
  state_gates_ = p.add_linear("state_gates", d, 3 * d);
  attend_last_ = p.add_linear("attend_last", d, d);
  attend_click_ = p.add_linear("attend_click", d, d);
  attention_ = {p.add("attention.weight", d, 1)};
  if (settings.hybrid) hybrid_ = p.add_linear("hybrid", 2 * d, d);
  if (settings.positions) {
    ages_ = p.add("ages", Batch::kAges, d);
    visits_ = p.add("visits", Batch::kVisits, d);
  }
  if (settings.item_mean) mean_attention_ = {p.add("mean_attention.weight", d, 1)};
  if (settings.repeat_bonus) repeat_ = p.add_linear("repeat", d, 1);
  if (settings.events) events_ = p.add("events", Batch::kEventRows, d);
}

SrGnn::SrGnn(const SrGnn& other)
    : SrGnn(other.settings_, other.item_encoder_.shape(), other.parameters_.backend()) {
  if (other.item_encoder_.features() != nullptr) throw std::logic_error("a network in training was copied");
  take_weights(other);
}

void SrGnn::initialise() {
  const float bound = 1 / std::sqrt(static_cast<float>(settings_.dim));
  item_encoder_.initialise(bound, settings_.seed);
  for (const Parameter& parameter : parameters_) {
    // The events' rows stay zero until they are learned, so a query may give what the log did not have.
    if (!item_encoder_.owns(parameter) && &parameter != events_)
      fill_uniform(parameter, bound, settings_.seed);
  }
}

void SrGnn::take_weights(const SrGnn& other) {
  for (const Parameter& theirs : other.parameters_)
    copy_values(theirs, *std::ranges::find(parameters_, theirs.name, &Parameter::name));
}

Var SrGnn::message(Var nodes, Pattern neighbours, const Direction& direction) const {
  if (!settings_.edge_layers) return gather(nodes, neighbours);
  return add(gather(linear(nodes, direction.layer), neighbours), nodes.tape().use(direction.offset));
}

Var SrGnn::propagate(Var nodes, const Batch& batch) const {
  const Var incoming = message(nodes, batch.predecessors, in_),
            outgoing = message(nodes, batch.successors, out_);
  return gru_cell(linear({incoming, outgoing}, input_gates_), linear(nodes, state_gates_), nodes);
}

SrGnn::Output SrGnn::forward(Tape& tape, const Batch& batch) const {
  return forward_from(item_encoder_.encode(tape, batch.items), batch);
}

SrGnn::Output SrGnn::forward_from(Var items, const Batch& batch) const {
  Tape& tape = items.tape();
  const Var inputs = dropout(gather(items, batch.node_slots), settings_.dropout, batch.node_names);

  Var nodes = inputs;
  for (std::size_t step = 0; step < settings_.steps; ++step) nodes = propagate(nodes, batch);

  // Attention has a row for each click, and `batch.clicks` lists each session's by their nodes.
  const Var last = gather(nodes, batch.last_nodes);
  const auto events_in = [&](Pattern rows) { return tape.use(rows.entries() > 0 ? events_ : nullptr); };
  const Var features = sigmoid(gather_sum({{linear(last, attend_last_), batch.click_sessions},
                                           {linear(nodes, attend_click_), batch.clicks.values},
                                           {tape.use(ages_), batch.click_ages},
                                           {tape.use(visits_), batch.click_visits},
                                           {events_in(batch.click_types), batch.click_types},
                                           {events_in(batch.click_pauses), batch.click_pauses}}));
  const Var attention = linear(features, attention_);
  Var sessions = gather(nodes, batch.clicks, attention), weights;
  if (settings_.hybrid) sessions = linear({sessions, last}, hybrid_);
  if (settings_.item_mean) {
    weights = softmax(linear(features, mean_attention_), batch.clicks);
    sessions = add(sessions, gather(inputs, batch.clicks, weights));
  }
  if (settings_.cosine_scale > 0) sessions = normalise(sessions, settings_.cosine_scale);

  Var scores = dots(sessions, items, batch.candidates);
  if (settings_.repeat_bonus) scores = add(scores, gather(linear(features, repeat_), batch.candidate_clicks));
  return {items, sessions, scores, attention, weights};
}

Var SrGnn::loss(Tape& tape, const Batch& batch, std::span<const float> corrections,
                const ItemParts& parts) const {
  const Output output = forward_from(item_encoder_.encode(tape, batch.items, parts), batch);
  Var others;
  if (batch.negative_slots.empty()) {
    others = log_sum_exp(output.sessions, item_encoder_.encode_all(tape), {}, batch.excluded);
  } else {
    others = log_sum_exp(output.sessions, gather(output.items, batch.negative_slots),
                         tape.constant(corrections), batch.excluded);
  }
  return cross_entropy(output.candidate_scores, batch.candidates, batch.targets, 1.0f / batch.whole_size,
                       others);
}

}  // namespace onward::sessions
