#include "onward/sessions/data/batch.h"

#include <algorithm>
#include <bit>

namespace onward::sessions {
namespace {

// Each is twice as long as the one before up to 17 minutes, and from there four times.
Index pause_class(table::Time from, table::Time to) {
  const auto seconds =
      static_cast<std::uint64_t>(std::max<table::Time>(to / table::kSecond - from / table::kSecond, 0));
  const Index doublings = std::bit_width(seconds);
  return std::min(doublings <= 10 ? doublings : 11 + (doublings - 11) / 2, Batch::kPauses - 1);
}

}  // namespace

void BatchBuilder::start(std::span<const Index> negatives, std::size_t whole_size) {
  Batch& b = batch_;
  b.whole_size = whole_size;
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(b.items, b.negative_slots, b.node_slots, b.node_names, b.predecessors, b.successors, b.clicks,
        b.click_sessions, b.click_ages, b.click_visits, b.click_types, b.click_pauses, b.last_nodes,
        b.candidates, b.candidate_clicks, b.targets, b.excluded, slots_);
  for (const Index item : negatives) b.negative_slots.push_back(slot_of(item));
}

void BatchBuilder::add(const Settings& settings, SessionView session, std::optional<Index> target,
                       std::optional<Index> place) {
  add_clicks(session.last(settings.window));
  if (settings.events) add_events(session.last(settings.window));
  add_edges(batch_.clicks[batch_.size() - 1]);
  batch_.whole_size = std::max(batch_.whole_size, batch_.size());
  for (Index node = 0; node < nodes_.size(); ++node)
    batch_.node_names.push_back(place.value_or(batch_.size() - 1) * settings.window + node);

  const std::span<const Node> own(nodes_.data(), settings.repeat_bonus ? nodes_.size() : 0);
  const std::size_t first_node = batch_.node_slots.size() - nodes_.size();
  for (std::size_t i = 0; i < own.size(); ++i)
    add_candidate(batch_.node_slots[first_node + i], {&own[i].latest_click, 1});
  if (target) {
    const std::size_t candidate = std::ranges::find(own, *target, &Node::item) - own.begin();
    if (candidate == own.size()) add_candidate(slot_of(*target), {});
    batch_.targets.push_back(candidate);
  }
  batch_.candidates.end_row();
  batch_.excluded.end_row();
}

Index BatchBuilder::slot_of(Index item) {
  const auto [found, is_new] = slots_.try_emplace(item, batch_.items.size());
  if (is_new) batch_.items.push_back(item);
  return found->second;
}

void BatchBuilder::add_clicks(SessionView session) {
  const std::span<const Index> items = session.items();
  const std::size_t first_node = batch_.node_slots.size();
  nodes_.clear();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Index click = batch_.clicks.values.size();
    const std::size_t node = std::ranges::find(nodes_, items[i], &Node::item) - nodes_.begin();
    if (node == nodes_.size()) {
      nodes_.push_back({items[i], click, 0});
      batch_.node_slots.push_back(slot_of(items[i]));
    }
    nodes_[node].latest_click = click;
    batch_.clicks.values.push_back(first_node + node);
    batch_.click_sessions.push_back(batch_.size());
    batch_.click_ages.push_back(std::min<Index>(items.size() - 1 - i, Batch::kAges - 1));
    batch_.click_visits.push_back(std::min(nodes_[node].visits++, Batch::kVisits - 1));
  }
  batch_.clicks.end_row();
  batch_.last_nodes.push_back(batch_.clicks.values.back());
}

void BatchBuilder::add_events(SessionView session) {
  const std::span<const Index> types = session.types();
  const std::span<const table::Time> times = session.times();
  const auto add_pause = [&](std::size_t after, Index first_row) {
    if (times[after] == table::kNotATime || times[after + 1] == table::kNotATime) return;
    batch_.click_pauses.values.push_back(first_row + pause_class(times[after], times[after + 1]));
  };
  for (std::size_t i = 0; i < session.size(); ++i) {
    if (!types.empty() && types[i] > 0 && types[i] < Items::kMostEventTypes)
      batch_.click_types.values.push_back(types[i]);
    if (!times.empty() && i > 0) add_pause(i - 1, Items::kMostEventTypes);
    if (i + 1 < times.size()) add_pause(i, Items::kMostEventTypes + Batch::kPauses);
    batch_.click_types.end_row();
    batch_.click_pauses.end_row();
  }
}

// Edges are binary: a step that is taken twice counts once.
void BatchBuilder::add_edges(std::span<const Index> path) {
  edges_.clear();
  for (std::size_t i = 1; i < path.size(); ++i) edges_.emplace_back(path[i - 1], path[i]);
  for (Jagged<Index>* neighbours : {&batch_.successors, &batch_.predecessors}) {
    std::ranges::sort(edges_);
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    auto edge = edges_.begin();
    while (neighbours->size() < batch_.node_slots.size()) {
      for (; edge != edges_.end() && edge->first == neighbours->size(); ++edge)
        neighbours->values.push_back(edge->second);
      neighbours->end_row();
    }
    for (auto& [from, to] : edges_) std::swap(from, to);
  }
}

void BatchBuilder::add_candidate(Index slot, std::span<const Index> latest_click) {
  batch_.candidates.values.push_back(slot);
  batch_.candidate_clicks.add_row(latest_click);
  if (batch_.negative_slots.empty()) {
    batch_.excluded.values.push_back(batch_.items[slot]);
  } else if (slot < batch_.negative_slots.size()) {
    batch_.excluded.values.push_back(slot);
  }
}

}  // namespace onward::sessions
