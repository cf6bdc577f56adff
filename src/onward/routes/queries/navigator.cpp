#include "onward/routes/queries/navigator.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/parallel.h"
#include "onward/base/request_error.h"
#include "onward/network/edge_index.h"
#include "onward/routes/queries/destination.h"
#include "onward/table/number.h"

namespace onward::routes {
namespace {

constexpr double kFurthestRoad = 1000;  // Metres.

// Places in `values`, from the largest value down.
std::vector<Index> ranking(std::span<const float> values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return values[i]; });
  return order;
}

std::optional<double> coordinate(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text.find(',') == std::string_view::npos ? table::parse_number(text, table::DecimalMark::kPoint)
                                                  : std::nullopt;
}

}  // namespace

// Edge ids hold no comma.
std::optional<LonLat> coordinates_of(const std::string& place) {
  const std::size_t comma = place.find(',');
  if (comma == std::string::npos) return std::nullopt;
  const auto lon = coordinate(std::string_view(place).substr(0, comma)),
             lat = coordinate(std::string_view(place).substr(comma + 1));
  if (!lon || !lat) throw InputError("'{}' is neither an edge id nor lon,lat as in -8.61,41.14", place);
  if (!in_degrees({*lon, *lat})) throw InputError("{}", why_not_degrees({*lon, *lat}));
  return LonLat{*lon, *lat};
}

Index Navigator::edge_named(const std::string& id) const {
  if (const auto edge = network_.edge_ids().find(id)) return *edge;
  throw RequestError(RequestError::kNotFound, "the model's network has no edge '{}'; its ids look like '{}'",
                     id, network_.edge_ids()[0]);
}

std::vector<Index> Navigator::trip_of(const std::vector<std::string>& ids) const {
  if (ids.empty() || ids.size() > kLongestTrip)
    throw InputError("a trip so far must have from 1 to {} edges, not {}", kLongestTrip, ids.size());
  std::vector<Index> trip;
  for (const std::string& id : ids) {
    const Index edge = edge_named(id);
    if (!trip.empty() && !network_.find_turn(trip.back(), edge)) {
      throw RequestError(
          RequestError::kNotFound,
          "no legal turn leads from edge '{}' to edge '{}'; give every edge of the trip, in order",
          network_.edge_ids()[trip.back()], id);
    }
    trip.push_back(edge);
  }
  return trip;
}

// Coordinates give both directions of the nearest road.
std::vector<Index> Navigator::edges_at(const std::string& place) const {
  const std::optional<LonLat> point = coordinates_of(place);
  if (!point) return {edge_named(place)};
  const auto [lon, lat] = *point;
  if (!network_.has_geometry())
    throw RequestError(RequestError::kUnsupported,
                       "the model's network has no coordinates, so give an edge id for '{}'", place);

  const auto& index = network_.derived<EdgeIndex>();
  std::vector<Index> edges;
  for (const NearbyEdge nearby : index.nearest({lon, lat}, kFurthestRoad)) edges.push_back(nearby.edge);
  if (!edges.empty()) return edges;
  if (in_degrees({lat, lon}) && !index.nearest({lat, lon}, kFurthestRoad).empty())
    throw RequestError(RequestError::kBadValue, "{} has latitude and longitude swapped; write {},{}", place,
                       lat, lon);
  throw RequestError(RequestError::kNotFound,
                     "no road is within {} m of {}; the model's network is around {:.3f},{:.3f}",
                     kFurthestRoad, place, network_.end(0).lon, network_.end(0).lat);
}

Ends Navigator::nearest_ends(Route origins, Route destinations) const {
  BackwardDijkstra remaining(network_, model_.turn_counts.costs(kLength));
  Ends best{};
  float least = kUnreached;
  for (const Index destination : destinations) {
    remaining.aim(destination);
    for (const Index origin : origins) {
      const float cost =
          remaining.from(origin, least) + network_.length(origin) / model_.turn_counts.mean_length();
      if (cost < least) best = {origin, destination};
      least = std::min(least, cost);
    }
  }
  if (least == kUnreached) {
    throw RequestError(RequestError::kNotFound,
                       "edge '{}' cannot be reached from edge '{}': no legal path joins them",
                       network_.edge_ids()[destinations.front()], network_.edge_ids()[origins.front()]);
  }
  return best;
}

Json Navigator::describe_edge(Index edge, std::optional<double> probability) const {
  Json object{{"id", network_.edge_ids()[edge]}};
  if (probability) object["probability"] = *probability;
  if (!network_.name(edge).empty()) object["name"] = network_.name(edge);
  if (network_.has_geometry())
    object.update({{"lon", network_.end(edge).lon}, {"lat", network_.end(edge).lat}});
  return object;
}

Json Navigator::next(const std::vector<std::string>& edges, const std::string& to) const {
  const ThreadLimit alone(1);
  const std::vector<Index> trip = trip_of(edges);
  if (to.empty() && model_.settings().needs_destination())
    throw RequestError(
        RequestError::kUnsupported,
        "this model always had a destination in training; give one, or train with the default recipe or with "
        "no destination");
  if (!to.empty() && !model_.settings().destination)
    throw RequestError(RequestError::kUnsupported,
                       "this model was trained with no destination and cannot use one; leave it out");
  const Index destination =
      to.empty() ? kNoEdge : nearest_ends(Route(trip).last(1), edges_at(to)).destination;
  const Route turns = network_.successors()[trip.back()];
  Json found = Json::array();
  if (turns.empty()) return {{"edges", found}};

  std::vector<PackedCost> guidance;
  if (!to.empty() && model_.settings().steered()) {
    CostToGo cost_to_go(model_.turn_counts);
    cost_to_go.aim(destination);
    cost_to_go.add_guidance(trip, guidance);
  }
  BatchBuilder builder = model_.batch_builder();
  builder.add({trip, destination, guidance});
  const std::span shares =
      model_.rnn.probabilities(model_.rnn.query_tape(), builder.batch()).last(turns.size());
  for (const Index i : ranking(shares)) found.push_back(describe_edge(turns[i], shares[i]));
  return {{"edges", std::move(found)}};
}

Json Navigator::destinations(const std::vector<std::string>& edges, std::size_t k) const {
  const ThreadLimit alone(1);
  if (model_.zones.edges.empty())
    throw RequestError(
        RequestError::kUnsupported,
        "this model has not learned to predict destinations; train one with the default recipe");
  const std::vector<Index> trip = trip_of(edges);
  const std::vector<float> shares = zone_probabilities(model_, {trip}).values;
  Json answer{{"destinations", Json::array()}};
  for (const Index zone : ranking(shares)) {
    if (shares[zone] > 0 && answer["destinations"].size() < k)
      answer["destinations"].push_back(describe_edge(model_.zones.edges[zone], shares[zone]));
  }
  if (network_.has_geometry())
    answer["central"] = describe_edge(central_destination(model_, shares, trip.back()), std::nullopt);
  return answer;
}

RouteTable Navigator::plan(const std::string& from, const std::string& to, std::size_t k) const {
  const Ends ends = nearest_ends(edges_at(from), edges_at(to));
  Trips pair;
  pair.add("1", std::array{ends.origin, ends.destination});
  return plan_trips(model_, pair, k);
}

Json Navigator::describe(const RouteTable& plans) const {
  Json routes = plans.rows(network_);
  for (Json& route : routes) {
    route.erase("trip_id");
    route.erase("reason");
  }
  return {{"routes", std::move(routes)}};
}

std::vector<Index> Navigator::shortest(const std::string& from, const std::string& to) const {
  const Ends ends = nearest_ends(edges_at(from), edges_at(to));
  BackwardDijkstra remaining(network_, model_.turn_counts.costs(kLength));
  remaining.aim(ends.destination);
  return remaining.route_from(ends.origin);
}

std::vector<Ends> Navigator::demand_between(const std::string& from, const std::string& to) const {
  if (!from.empty() && !to.empty()) return {nearest_ends(edges_at(from), edges_at(to))};
  std::vector<Ends> demand = ends_of(model_.demand), matching;
  if (demand.empty())
    throw RequestError(RequestError::kUnsupported,
                       "every training trip ended where it began, so give both ends");
  if (from.empty() && to.empty()) return demand;

  // Trips that really had this end, or else all that can still be driven with that end moved here.
  Index Ends::*const end = from.empty() ? &Ends::destination : &Ends::origin;
  const std::vector<Index> edges = edges_at(from.empty() ? to : from);
  std::ranges::copy_if(demand, std::back_inserter(matching),
                       [&](Ends pair) { return std::ranges::count(edges, pair.*end) > 0; });
  if (!matching.empty()) return matching;
  const auto& reach = network_.derived<Reach>();
  for (Ends pair : demand) {
    for (const Index edge : edges) {
      pair.*end = edge;
      if (reach.leads(pair.origin, pair.destination)) matching.push_back(pair);
    }
  }
  if (matching.empty()) {
    throw RequestError(RequestError::kNotFound,
                       "no legal path joins {} to the other end of any training trip; give both ends",
                       from.empty() ? to : from);
  }
  return matching;
}

RouteTable Navigator::sample(std::size_t count, std::uint64_t seed, const std::string& from,
                             const std::string& to) const {
  if (count < 1 || count > kMostSamples)
    throw InputError("the number of trips must be from 1 to {}, not {}", kMostSamples, count);
  const std::vector<Ends> demand = demand_between(from, to);
  Random random{seed};
  std::vector<Ends> pairs(count);
  for (Ends& pair : pairs) pair = demand[random.below(demand.size())];
  return sample_trips(model_, pairs, seed);
}

}  // namespace onward::routes
