#include "onward/routes/queries/plan_table.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "onward/base/buffered_file.h"
#include "onward/table/csv_writer.h"
#include "onward/table/tenths.h"

namespace onward::routes {
namespace {

constexpr std::string_view kNoLegalPath = "no legal path";

std::string_view reason_for(const Journey& journey, Refusal refusal) {
  if (refusal.why == Refusal::kNoRoute) return kNoLegalPath;
  const bool is_start = refusal.place == 0;
  if (journey.places[refusal.place].edge != kNoEdge)
    return is_start ? "closed first edge" : "closed last edge";
  return is_start ? "no road near the start" : "no road near the end";
}

double rounded(double number, double steps_per_unit) {
  return std::round(number * steps_per_unit) / steps_per_unit;
}

// To a centimetre.
double rounded_degrees(double degrees) { return rounded(degrees, 1e7); }

// A model's own times, or NaN.
double seconds_of(const Model& model, float seconds) {
  return model.times.learned() ? rounded(seconds, 10) : NAN;
}

Json or_null(double number) { return std::isfinite(number) ? Json(number) : Json(); }

std::string street_list(const Network& network, const Leg& whole) {
  std::string list;
  std::string_view last;
  for (const Street& street : streets_of(network, whole)) {
    if (street.name.empty() || street.length == 0 || street.name == last) continue;
    list.append(list.empty() ? "" : "|").append(last = street.name);
  }
  return list;
}

void add_plan_columns(const Model& model, RouteTable& table, const std::vector<double>& ranks) {
  using Type = TripColumn::Type;
  using Row = const Itinerary&;
  const Network& network = *model.network;
  const auto add = [&](std::string name, const std::function<double(Row)>& value, Type type = Type::kNumber) {
    std::vector<double> values;
    for (Row route : table.itineraries) values.push_back(route.legs.empty() ? NAN : value(route));
    table.columns.push_back({std::move(name), std::move(values), type});
  };
  table.columns.push_back({"rank", ranks, Type::kInteger});
  add("probability", [](Row route) { return std::exp(route.log_probability); });
  add("log_probability", &Itinerary::log_probability);
  add("length_m", &Itinerary::length);
  add("fallback", &Itinerary::fallback, Type::kBoolean);
  add("duration_s", [&](Row route) { return seconds_of(model, route.duration.median); });
  add("duration_p10_s", [&](Row route) { return seconds_of(model, route.duration.p10); });
  add("duration_p90_s", [&](Row route) { return seconds_of(model, route.duration.p90); });
  add(
      "uses_corrections", [&](Row route) { return uses_corrections(network, route.whole()); },
      Type::kBoolean);
  for (const std::string end : {"start", "end"}) {
    const auto snap = [&](Row route) {
      return end == "start" ? route.legs.front().from : route.legs.back().to;
    };
    add(end + "_offset_m", [&](Row route) { return rounded(snap(route).offset, 100); });
    add(end + "_distance_m", [&](Row route) { return rounded(snap(route).distance, 100); });
    if (!network.has_geometry()) continue;
    add(end + "_lon", [&](Row route) { return rounded_degrees(snap(route).point.lon); });
    add(end + "_lat", [&](Row route) { return rounded_degrees(snap(route).point.lat); });
  }
  Texts streets;
  for (Row route : table.itineraries)
    streets.add_row(route.legs.empty() ? "" : street_list(network, route.whole()));
  table.columns.push_back({"streets", std::move(streets)});
  add_vehicle_column(table.trips, table.columns);
}

Json describe_snap(const Network& network, const Snap& snap) {
  if (snap.edge == kNoEdge) return nullptr;
  Json place{{"edge", network.edge_ids()[snap.edge]},
             {"offset_m", rounded(snap.offset, 100)},
             {"distance_m", rounded(snap.distance, 100)}};
  if (network.has_geometry())
    place.update({{"lon", rounded_degrees(snap.point.lon)}, {"lat", rounded_degrees(snap.point.lat)}});
  if (!network.name(snap.edge).empty()) place["name"] = network.name(snap.edge);
  return place;
}

Json length_and_durations(const Model& model, const Leg& leg) {
  return {{"length_m", leg.length},
          {"duration_s", or_null(seconds_of(model, leg.duration.median))},
          {"duration_p10_s", or_null(seconds_of(model, leg.duration.p10))},
          {"duration_p90_s", or_null(seconds_of(model, leg.duration.p90))}};
}

std::vector<std::string> as_fields(const Texts& ids) {
  std::vector<std::string> fields(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) table::append_field(fields[i], text_at(ids, i));
  return fields;
}

// The ids of the places with no road near them.
std::vector<std::string_view> off_the_map(const NamedPlaces& places, const std::vector<Snap>& snaps) {
  std::vector<std::string_view> ids;
  for (std::size_t i = 0; i < snaps.size(); ++i) {
    if (snaps[i].edge == kNoEdge) ids.push_back(text_at(places.ids, i));
  }
  return ids;
}

}  // namespace

RouteTable plan_table(const Model& model, const Journeys& journeys, std::vector<Plans> plans) {
  RouteTable table;
  std::vector<double> ranks;
  Texts reasons;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const Journey& journey = journeys.journeys[i];
    if (plans[i].routes.empty()) plans[i].routes.emplace_back();
    for (std::size_t rank = 1; Itinerary& route : plans[i].routes) {
      table.trips.add(text_at(journeys.ids, i), route.legs.empty() ? std::vector<Index>() : route.edges(),
                      journey.depart, journey.vehicle);
      ranks.push_back(route.legs.empty() ? NAN : static_cast<double>(rank++));
      reasons.add_row(plans[i].refusal ? reason_for(journey, *plans[i].refusal) : journeys.faults[i]);
      table.itineraries.push_back(std::move(route));
    }
  }
  add_plan_columns(model, table, ranks);
  table.columns.push_back({"reason", std::move(reasons)});
  return table;
}

RouteTable plan_trips(const Model& model, const Journeys& journeys, const PlanOptions& options) {
  std::vector<Journey> sound;
  std::ranges::copy_if(journeys.journeys, std::back_inserter(sound),
                       [](const Journey& journey) { return !journey.places.empty(); });
  std::vector<Plans> found = plan_journeys(model, sound, options), plans(journeys.journeys.size());
  for (std::size_t i = 0, next = 0; i < plans.size(); ++i) {
    if (!journeys.journeys[i].places.empty()) plans[i] = std::move(found[next++]);
  }
  return plan_table(model, journeys, std::move(plans));
}

RouteTable plan_trips(const Model& model, const Trips& trips, std::size_t k) {
  Journeys journeys;
  journeys.add(*model.network, trips);
  return plan_trips(model, journeys, {k});
}

Json summarise_plans(const Model& model, const RouteTable& plans) {
  const auto* reasons = std::get_if<Texts>(&plans.columns.back().values);
  std::size_t unreachable = 0, unknown = 0;
  for (std::size_t row = 0; row < plans.trips.size(); ++row) {
    if (plans.trips.edges[row].empty())
      ++(reasons == nullptr || text_at(*reasons, row) == kNoLegalPath ? unreachable : unknown);
  }
  Json summary{{"routes", plans.trips.size() - unreachable - unknown},
               {"unreachable", unreachable},
               {"unknown_ends", unknown},
               {"fallbacks", std::lround(plans.total("fallback"))}};
  if (plans.itineraries.empty()) return summary;
  if (!model.network->corrections().empty())
    summary["with_corrections"] = std::lround(plans.total("uses_corrections"));
  if (!model.times.learned()) summary["no_times"] = timing::kNoTimes;
  return summary;
}

Json describe(const Model& model, const Itinerary& route) {
  const Network& network = *model.network;
  const Leg whole = route.whole();
  Json json{{"edges", edge_ids(network, whole.edges)}};
  json.update(length_and_durations(model, whole));
  json["uses_corrections"] = uses_corrections(network, whole);
  Json places = Json::array({describe_snap(network, whole.from)}), legs, streets = Json::array(), points;
  for (const Leg& leg : route.legs) {
    places.push_back(describe_snap(network, leg.to));
    legs.push_back(length_and_durations(model, leg));
  }
  for (const Street& street : streets_of(network, whole)) {
    if (street.length > 0)
      streets.push_back({{"name", street.name}, {"length_m", rounded(street.length, 100)}});
  }
  for (const LonLat point : line_of(network, whole))
    points.push_back({rounded_degrees(point.lon), rounded_degrees(point.lat)});
  json["places"] = std::move(places);
  json["legs"] = std::move(legs);
  json["streets"] = std::move(streets);
  if (network.has_geometry()) json["geometry"] = {{"type", "LineString"}, {"coordinates", std::move(points)}};
  return json;
}

Json describe(const Model& model, const TravelMatrix& matrix) {
  Json durations, lengths, from, to;
  for (std::size_t row = 0, cell = 0; row < matrix.from.size(); ++row) {
    Json &seconds = durations.emplace_back(), &metres = lengths.emplace_back();
    for (std::size_t column = 0; column < matrix.to.size(); ++column, ++cell) {
      seconds.push_back(or_null(seconds_of(model, matrix.seconds[cell])));
      metres.push_back(or_null(rounded(matrix.metres[cell], 10)));
    }
  }
  for (const Snap& snap : matrix.from) from.push_back(describe_snap(*model.network, snap));
  for (const Snap& snap : matrix.to) to.push_back(describe_snap(*model.network, snap));
  Json json;
  json["durations_s"] = std::move(durations);
  json["lengths_m"] = std::move(lengths);
  json["from"] = std::move(from);
  json["to"] = std::move(to);
  if (!model.times.learned()) json["no_times"] = timing::kNoTimes;
  return json;
}

void MatrixTable::write(const std::string& path) const {
  BufferedFile file(path);
  file.text = "from_id,to_id,duration_s,length_m\n";
  const std::vector<std::string> columns = as_fields(to.ids);
  std::size_t cell = 0;
  for (const std::string& row : as_fields(from.ids)) {
    for (const std::string& column : columns) {
      table::append_tenths(((file.text += row) += ',').append(column) += ',', matrix.seconds[cell]);
      table::append_tenths(file.text += ',', matrix.metres[cell++]);
      file.end_line();
    }
  }
  file.commit();
}

Json MatrixTable::summary() const {
  return {{"from", from.places.size()},
          {"to", to.places.size()},
          {"pairs", matrix.metres.size()},
          {"no_route", std::ranges::count_if(matrix.metres, [](float metres) { return std::isnan(metres); })},
          {"from_off_the_map", off_the_map(from, matrix.from).size()},
          {"to_off_the_map", off_the_map(to, matrix.to).size()},
          {"bad_rows", from.bad_rows.count + to.bad_rows.count}};
}

std::vector<std::string> MatrixTable::notes() const {
  std::vector<std::string> lines = from.bad_rows.notes();
  lines.append_range(to.bad_rows.notes());
  for (const bool is_from : {true, false}) {
    const auto ids = is_from ? off_the_map(from, matrix.from) : off_the_map(to, matrix.to);
    if (ids.empty()) continue;
    lines.push_back(
        fmt::format("{} of the places to {} have no open road near them, such as {}; their cells are empty",
                    ids.size(), is_from ? "start from" : "go to", table::excerpt(ids.front())));
  }
  return lines;
}

}  // namespace onward::routes
