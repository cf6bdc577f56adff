#include "onward/routes/queries/tables.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace onward::routes {
namespace {

using Numbers = std::vector<double>;

constexpr auto kInteger = TripColumn::Type::kInteger, kBoolean = TripColumn::Type::kBoolean;

struct Heading {
  const char* name;
  TripColumn::Type type = TripColumn::Type::kNumber;
};

RouteTable table_with(std::initializer_list<Heading> headings) {
  RouteTable table;
  for (const auto [name, type] : headings) table.columns.push_back({name, Numbers(), type});
  return table;
}

// Fills the table's first columns.
void add_numbers(RouteTable& table, const Numbers& numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i)
    std::get<Numbers>(table.columns[i].values).push_back(numbers[i]);
}

RouteTable table_of_plans() {
  return table_with(
      {{"rank", kInteger}, {"probability"}, {"log_probability"}, {"length_m"}, {"fallback", kBoolean}});
}

void add_plan(RouteTable& table, const Network& network, std::string_view id, const Plan& plan, double rank) {
  table.trips.add(id, plan.edges);
  add_numbers(table, plan.edges.empty() ? Numbers(table.columns.size(), NAN)
                                        : Numbers{rank, std::exp(plan.log_probability), plan.log_probability,
                                                  network.length(plan.edges), plan.fallback ? 1.0 : 0.0});
}

}  // namespace

Json edge_ids(const Network& network, Route route) {
  Json ids = Json::array();
  for (const Index edge : route) ids.push_back(network.edge_ids()[edge]);
  return ids;
}

Json RouteTable::rows(const Network& network) const {
  Json objects = Json::array();
  for (std::size_t row = 0; row < trips.size(); ++row) {
    Json& object = objects.emplace_back(
        Json{{"trip_id", trips.id(row)}, {"edges", edge_ids(network, trips.edges[row])}});
    for (const TripColumn& column : columns) object[column.name] = column.at(row);
  }
  return objects;
}

double RouteTable::total(std::string_view column) const {
  const auto& numbers = std::get<Numbers>(std::ranges::find(columns, column, &TripColumn::name)->values);
  return std::accumulate(numbers.begin(), numbers.end(), 0.0,
                         [](double sum, double x) { return std::isnan(x) ? sum : sum + x; });
}

void RouteTable::write(const std::string& path, const Network& network) const {
  Jagged<LonLat> lines;
  for (const Itinerary& route : itineraries)
    lines.add_row(route.legs.empty() ? std::vector<LonLat>() : line_of(network, route.whole()));
  write_trips(path, network, trips, columns, lines);
}

RouteTable sample_trips(const Model& model, std::span<const Ends> pairs, std::uint64_t seed) {
  RouteTable table = table_of_plans();
  for (const Plan& plan : sample_routes(model, pairs, seed))
    add_plan(table, *model.network, std::to_string(table.trips.size() + 1), plan, 1);
  return table;
}

}  // namespace onward::routes
