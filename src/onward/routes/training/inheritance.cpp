#include "onward/routes/training/inheritance.h"

#include <map>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"

namespace onward::routes {
namespace {

// With less of the earlier traffic on its roads, a map is of another place.
constexpr double kLeastTrafficKept = 0.05;

// For each row of a new table, the row of the old one that it starts from, or kNoEdge.
using RowOrigins = std::vector<Index>;

RowOrigins edge_row_origins(const Model& old, const Model& model, const EdgeMap& edges) {
  RowOrigins origins(model.rows.edge_rows(), kNoEdge);
  for (Index edge = 0; edge < model.network->edge_count(); ++edge) {
    if (edges.origin(edge) != kNoEdge)
      origins[model.rows.of_edge(edge)] = old.rows.of_edge(edges.origin(edge));
  }
  if (model.rows.shares_first_row()) origins[0] = kNoEdge;
  return origins;
}

RowOrigins turn_row_origins(const Model& old, const Model& model, const EdgeMap& edges) {
  RowOrigins origins(model.rows.turn_rows(), kNoEdge);
  for (Index edge = 0; edge < model.network->edge_count(); ++edge) {
    const Index was = edges.origin(edge);
    const Route nexts = model.network->successors()[edge];
    for (Index place = 0; was != kNoEdge && place < nexts.size(); ++place) {
      if (const auto turn = old.network->find_turn(was, edges.origin(nexts[place]))) {
        origins[model.rows.of_turn(edge, place)] =
            old.rows.of_turn(was, *turn - old.network->successors().offsets[was]);
      }
    }
  }
  if (model.rows.shares_first_row()) origins[0] = kNoEdge;
  return origins;
}

void copy_rows(const Parameter& from, const Parameter& to, const RowOrigins* origins) {
  const HostMatrix old = from.read();
  to.edit([&](const HostMatrix& rows) {
    for (std::size_t row = 0; row < to.value.rows; ++row) {
      const std::size_t origin = origins != nullptr ? (*origins)[row] : row;
      if (origin != kNoEdge) std::ranges::copy(old.row(origin), rows.row(row).begin());
    }
  });
}

}  // namespace

Inheritance::Inheritance(std::shared_ptr<const Model> previous, const Network& network)
    : previous_(std::move(previous)), old_(previous_->network.get()), now_(&network), edges_(*old_, network) {
  if (const double share = share_of_traffic(); share < kLeastTrafficKept) {
    throw InputError(
        "this map has the roads of only {:.0f}% of the traffic that the model to start from has learned; "
        "give a map of the same place, or leave out --from",
        100 * share);
  }
  const Zones& zones = previous_->zones;
  for (Index zone = 0; zone < zones.edges.size(); ++zone) {
    const Route heirs = edges_.heirs(zones.edges[zone]);
    if (heirs.empty() || std::ranges::contains(zones_.edges, heirs.back())) continue;
    zones_.edges.push_back(heirs.back());
    zones_.trips.push_back(zones.trips[zone]);
    old_zones_.push_back(zone);
  }
}

std::optional<Index> Inheritance::heir_of(Turn turn) const {
  const Route from = edges_.heirs(turn.from), to = edges_.heirs(turn.to);
  return from.empty() || to.empty() ? std::nullopt : now_->find_turn(from.back(), to.front());
}

double Inheritance::share_of_traffic() const {
  double all = 0, kept = 0;
  for (Index edge = 0; edge < old_->edge_count(); ++edge) {
    all += previous_->turn_counts.departures(edge);
    if (!edges_.heirs(edge).empty()) kept += previous_->turn_counts.departures(edge);
  }
  return kept / std::max(all, 1.0);
}

void Inheritance::add_turn_counts(std::span<std::uint32_t> counts) const {
  const TurnCounts& earlier = previous_->turn_counts;
  const auto add = [&](std::optional<Index> turn, std::uint32_t trips) {
    if (turn) counts[*turn] += trips;
  };
  for (Index edge = 0, turn = 0; edge < old_->edge_count(); ++edge) {
    for (const Index next : old_->successors()[edge]) add(heir_of({edge, next}), earlier.counts()[turn++]);
    // Where an edge was cut, its traffic went straight on.
    const Route parts = edges_.heirs(edge);
    for (std::size_t i = 1; i < parts.size(); ++i)
      add(now_->find_turn(parts[i - 1], parts[i]), earlier.departures(edge));
  }
}

Jagged<Index> Inheritance::demand() const {
  Jagged<Index> demand;
  for (std::size_t row = 0; row < previous_->demand.size(); ++row) {
    const Route first = edges_.heirs(previous_->demand[row].front());
    const Route last = edges_.heirs(previous_->demand[row].back());
    if (!first.empty() && !last.empty()) demand.add_row(std::array{first.front(), last.back()});
  }
  return demand;
}

void Inheritance::give_weights(const Model& model) const {
  const RowOrigins edges = edge_row_origins(*previous_, model, edges_);
  const RowOrigins outputs = model.settings().lpirnn ? turn_row_origins(*previous_, model, edges_) : edges;
  RowOrigins zones = old_zones_;
  zones.resize(model.zones.edges.size(), kNoEdge);
  const std::map<std::string, const RowOrigins*> tables{{"edges", &edges},
                                                        {"destinations", &edges},
                                                        {"outputs", &outputs},
                                                        {"output_biases", &outputs},
                                                        {"zones", &zones}};
  const Parameters& earlier = previous_->rnn.parameters();
  for (const Parameter& parameter : model.rnn.parameters()) {
    if (const auto from = std::ranges::find(earlier, parameter.name, &Parameter::name); from != earlier.end())
      copy_rows(*from, parameter, tables.contains(parameter.name) ? tables.at(parameter.name) : nullptr);
  }
}

Json Inheritance::summary() const {
  std::size_t new_edges = 0;
  for (Index edge = 0; edge < now_->map_edge_count(); ++edge)
    new_edges += edges_.origin(edge) == kNoEdge ? 1 : 0;
  const auto has_lapsed = [&](const Correction& correction) {
    if (correction.edge == kNoEdge) {
      const std::optional<Index> turn = heir_of({correction.from, correction.to});
      return !turn || !now_->is_corrected_turn(*turn);
    }
    const Route heirs = edges_.heirs(correction.edge);
    return heirs.empty() || !now_->is_correction(heirs.front());
  };
  return {{"trips", trips_learned(*previous_)},
          {"share_of_traffic", share_of_traffic()},
          {"new_edges", new_edges},
          {"lapsed_corrections", std::ranges::count_if(old_->corrections(), has_lapsed)}};
}

Settings continued_settings(const Model& previous, const Json& changes) {
  // More of either would learn the new days by heart, and forget the others.
  Settings old = previous.settings();
  old.epochs = 3;
  old.learning_rate = std::min(old.learning_rate, 0.002);
  Settings settings = change_settings(old, changes);
  const Json before = to_json(old), after = to_json(settings);
  for (const auto& setting : before.items()) {
    const std::string& name = setting.key();
    const bool shapes_weights = name == "lpirnn" || name == "layers" || name == "zones" ||
                                name.starts_with("destination") || name.ends_with("dim") ||
                                name.ends_with("_features");
    if (shapes_weights && after[name] != setting.value()) {
      throw InputError("the model to start from has {}={}, and keeps that when trained further", name,
                       setting.value().dump());
    }
  }
  return settings;
}

std::size_t trips_learned(const Model& model) {
  const Json training = Json::parse(model.training);
  const auto trips_in = [](const Json& record) {
    return record.contains("trips") && record["trips"].is_number_unsigned()
               ? record["trips"].get<std::size_t>()
               : 0;
  };
  return trips_in(training) + (training.contains("carried_over") ? trips_in(training["carried_over"]) : 0);
}

}  // namespace onward::routes
