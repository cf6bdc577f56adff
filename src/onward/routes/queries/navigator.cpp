#include "onward/routes/queries/navigator.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/parallel.h"
#include "onward/base/request_error.h"
#include "onward/routes/queries/destination.h"
#include "onward/table/number.h"

namespace onward::routes {
namespace {

// Places in `values`, from the largest value down.
std::vector<Index> ranking(std::span<const float> values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return values[i]; });
  return order;
}

// The model has no probability for a forbidden turn, so it reads a trip from the last of those on.
std::vector<Index> last_legal_stretch(const Network& network, std::vector<Index> trip) {
  auto first = trip.end() - 1;
  while (first != trip.begin() && network.find_turn(first[-1], *first)) --first;
  trip.erase(trip.begin(), first);
  return trip;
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

Index Navigator::edge_named(const std::string& id, const char* option) const {
  if (const auto edge = network_.edge_ids().find(id)) return *edge;
  throw RequestError(
      RequestError::kNotFound,
      "{} must be on the map, but the model's network has no edge '{}'; its ids look like '{}'", option, id,
      network_.edge_ids()[0])
      .about(option);
}

std::vector<Index> Navigator::trip_of(const std::vector<std::string>& ids) const {
  if (ids.empty() || ids.size() > kLongestTrip)
    throw InputError("a trip so far must have from 1 to {} edges, not {}", kLongestTrip, ids.size());
  std::vector<Index> trip;
  for (const std::string& id : ids) {
    const Index edge = edge_named(id);
    if (!trip.empty() && network_.to_node(trip.back()) != network_.from_node(edge)) {
      throw RequestError(
          RequestError::kNotFound,
          "no legal turn leads from edge '{}' to edge '{}'; give every edge of the trip, in order",
          network_.edge_ids()[trip.back()], id)
          .about("edges");
    }
    trip.push_back(edge);
  }
  return trip;
}

void Navigator::expect_geometry(const char* option) const {
  if (network_.has_geometry()) return;
  throw RequestError(RequestError::kUnsupported,
                     "{} cannot be placed, as the model's network has no coordinates; give edge ids", option)
      .about(option);
}

Place Navigator::place_of(const std::string& text, const char* option) const {
  const std::optional<LonLat> point = coordinates_of(text);
  if (!point) return {edge_named(text, option)};
  expect_geometry(option);
  return {.point = *point};
}

// As trips drive, corrections and all.
Ends Navigator::ends_between(const Place& from, const std::string& to) const {
  const Journey journey{{from, place_of(to, "to")}};
  const Leg leg =
      plan_or_refuse(journey, {.use_corrections = true, .method = Method::kUsual}).routes[0].legs[0];
  return {leg.from.edge, leg.to.edge};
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
  const std::vector<Index> trip = last_legal_stretch(network_, trip_of(edges));
  if (to.empty() && model_.settings().needs_destination())
    throw RequestError(
        RequestError::kUnsupported,
        "this model always had a destination in training; give one, or train with the default recipe or with "
        "no destination");
  if (!to.empty() && !model_.settings().destination)
    throw RequestError(RequestError::kUnsupported,
                       "this model was trained with no destination and cannot use one; leave it out");
  const Index destination = to.empty() ? kNoEdge : ends_between({trip.back()}, to).destination;
  const Route turns = network_.successors()[trip.back()];
  Json found = Json::array();
  if (turns.empty()) return {{"edges", found}};

  std::vector<PackedCost> guidance;
  if (!to.empty() && model_.settings().steered()) {
    CostToGo cost_to_go(model_.turn_counts);
    cost_to_go.aim(destination, trip);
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
  const std::vector<Index> trip = last_legal_stretch(network_, trip_of(edges));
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

std::vector<Ends> Navigator::demand_between(const std::string& from, const std::string& to) const {
  if (!from.empty() && !to.empty()) return {ends_between(place_of(from, "from"), to)};
  std::vector<Ends> demand = ends_of(model_.demand), matching;
  if (demand.empty())
    throw RequestError(RequestError::kUnsupported,
                       "every training trip ended where it began, so give both ends");
  if (from.empty() && to.empty()) return demand;

  // Trips that really had this end, or else all that can still be driven with that end moved here.
  Index Ends::* const end = from.empty() ? &Ends::destination : &Ends::origin;
  const char* option = from.empty() ? "to" : "from";
  const Place place = place_of(from.empty() ? to : from, option);
  // Of the nearest road that joins some trip's other end, both directions.
  constexpr float kSameRoad = 0.5f;  // Metres.
  const auto& reach = network_.derived<Reach>();
  const std::vector<Snap> near = place.edge != kNoEdge ? std::vector{Snap{place.edge}}
                                                       : roads_near(network_, place, kFurthestRoad, kAllOpen);
  if (near.empty()) refuse_place(place, option, {.use_corrections = true});
  const auto nearest = std::ranges::find_if(near, [&](const Snap& snap) {
    return std::ranges::any_of(std::span(demand).first(std::min<std::size_t>(demand.size(), 100)),
                               [&](Ends pair) {
                                 pair.*end = snap.edge;
                                 return reach.leads(pair.origin, pair.destination);
                               });
  });
  std::vector<Index> edges;
  for (const Snap& snap : near) {
    if (std::abs(snap.distance - (nearest == near.end() ? near.front() : *nearest).distance) <= kSameRoad)
      edges.push_back(snap.edge);
  }
  std::ranges::copy_if(demand, std::back_inserter(matching),
                       [&](Ends pair) { return std::ranges::contains(edges, pair.*end); });
  if (!matching.empty()) return matching;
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
