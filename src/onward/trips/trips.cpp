#include "onward/trips/trips.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/buffered_file.h"
#include "onward/table/audit.h"
#include "onward/table/csv_writer.h"
#include "onward/table/text.h"

namespace onward {
namespace {

std::string edge_list(const Network& network, std::span<const Index> route) {
  std::string list;
  for (const Index edge : route) list.append(list.empty() ? "" : " ").append(network.edge_ids()[edge]);
  return list;
}

long long to_tenths(double seconds) { return std::llround(10 * seconds); }

// As integers, which is several times as fast.
void append_seconds(std::string& text, std::span<const float> list) {
  for (const float& seconds : list) {
    if (&seconds != list.data()) text += ' ';
    const long long tenths = to_tenths(seconds);
    const fmt::format_int whole(tenths / 10);
    text.append(whole.data(), whole.size());
    if (tenths % 10 != 0) (text += '.') += static_cast<char>('0' + tenths % 10);
  }
}

std::vector<LonLat> line_of(const Network& network, const Trips& trips, const Jagged<LonLat>& lines,
                            std::size_t row) {
  if (!lines.empty()) return {lines[row].begin(), lines[row].end()};
  std::vector<LonLat> line;
  if (!network.has_geometry()) return line;
  for (const Index edge : trips.edges[row]) {
    for (const LonLat point : network.shape(edge)) {
      if (line.size() < 2 || point != line.back()) line.push_back(point);
    }
  }
  return line;
}

// To a centimetre, as OpenStreetMap has them.
void append_degrees(std::string& text, double degrees) {
  constexpr long long kUnit = 10'000'000;
  const long long units = std::llround(std::abs(degrees) * kUnit);
  const fmt::format_int whole(units / kUnit), decimals(kUnit + units % kUnit);
  if (degrees < 0) text += '-';
  text.append(whole.data(), whole.size()).append(".").append(decimals.data() + 1, decimals.size() - 1);
}

void append_geometry(std::string& text, std::span<const LonLat> line) {
  text += line.empty() ? "null" : R"({"type":"LineString","coordinates":[)";
  for (const LonLat& point : line) {
    append_degrees(text += '[', point.lon);
    append_degrees(text += ',', point.lat);
    text += &point == &line.back() ? "]]}" : "],";
  }
}

Json properties_of(const Network& network, const Trips& trips, const std::vector<TripColumn>& columns,
                   std::size_t row) {
  Json properties{{"trip_id", trips.id(row)}};
  if (!std::isnan(trips.start_times[row])) properties["start_time"] = trips.start_times[row];
  properties["edges"] = edge_list(network, trips.edges[row]);
  for (const TripColumn& column : columns) properties[column.name] = column.at(row);
  return properties;
}

void write_geojson(BufferedFile& file, const Network& network, const Trips& trips,
                   const std::vector<TripColumn>& columns, const Jagged<LonLat>& lines) {
  file.text = fmt::format(R"({{"type":"FeatureCollection","map":"{}","features":[)", network.fingerprint());
  for (std::size_t row = 0; row < trips.size(); ++row) {
    if (row > 0) file.text += ',';
    file.end_line();
    file.text += R"({"type":"Feature","properties":)";
    file.text +=
        properties_of(network, trips, columns, row).dump(-1, ' ', false, Json::error_handler_t::replace);
    append_geometry(file.text += R"(,"geometry":)", line_of(network, trips, lines, row));
    file.text += '}';
  }
  file.text += "\n]}\n";
}

void write_csv(BufferedFile& file, const Network& network, const Trips& trips,
               const std::vector<TripColumn>& columns) {
  const bool timed = !std::ranges::all_of(trips.start_times, [](double time) { return std::isnan(time); });
  const std::string& map = network.fingerprint();
  std::string& text = file.text;
  text = timed ? "trip_id,start_time,edges" : "trip_id,edges";
  for (const TripColumn& column : columns) table::append_field(text += ',', column.name);
  text += ",map\n";
  for (std::size_t row = 0; row < trips.size(); ++row) {
    table::append_field(text, trips.id(row));
    if (timed) text += ',' + format_seconds(trips.start_times[row]);
    table::append_field(text += ',', edge_list(network, trips.edges[row]));
    for (const TripColumn& column : columns) {
      text += ',';
      if (const auto* texts = std::get_if<Texts>(&column.values)) {
        table::append_field(text, text_at(*texts, row));
      } else if (const auto* lists = std::get_if<Jagged<float>>(&column.values)) {
        append_seconds(text, (*lists)[row]);
      } else if (const double number = std::get<0>(column.values)[row]; std::isfinite(number)) {
        // What was rounded to seven decimals or fewer, as a coordinate is, keeps them all.
        text += std::round(number * 1e7) / 1e7 == number ? fmt::format("{}", number)
                                                         : fmt::format("{:.7g}", number);
      }
    }
    text += ',' + map;
    file.end_line();
  }
}

}  // namespace

void Trips::add(std::string_view id, std::span<const Index> route, double start_time,
                std::string_view vehicle, std::span<const float> entries, const Extent& extent) {
  const bool same_trip = size() > 0 && id == this->id(size() - 1) && vehicle == this->vehicle(size() - 1) &&
                         !table::means_nobody(id);
  trip_numbers.push_back(size() == 0 ? 0 : trip_numbers.back() + (same_trip ? 0 : 1));
  ids.add_row(id);
  edges.add_row(route);
  start_times.push_back(start_time);
  vehicles.add_row(vehicle);
  entry_times.add_row(entries);
  extents.push_back(extent);
}

Trips Trips::select(std::span<const Index> rows) const {
  Trips chosen;
  Index number = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Index row = rows[i];
    chosen.add(id(row), edges[row], start_times[row], vehicle(row), entry_times[row], extents[row]);
    if (i > 0 && trip_numbers[row] != trip_numbers[rows[i - 1]]) ++number;
    chosen.trip_numbers.back() = number;
  }
  return chosen;
}

std::vector<float> entry_times_of(std::span<const double> times) {
  std::vector<float> entries;
  entries.reserve(times.size());
  double latest = 0;
  for (const double time : times) {
    if (std::isnan(time)) return {};
    latest = std::max(latest, time - times.front());
    entries.push_back(to_tenths(latest) / 10.0);
  }
  return entries;
}

Json TripColumn::at(std::size_t row) const {
  if (const auto* texts = std::get_if<Texts>(&values)) return text_at(*texts, row);
  if (const auto* lists = std::get_if<Jagged<float>>(&values)) {
    Json list = Json::array();
    for (const float seconds : (*lists)[row]) list.push_back(to_tenths(seconds) / 10.0);
    return list;
  }
  const double number = std::get<0>(values)[row];
  if (!std::isfinite(number)) return nullptr;
  if (type == Type::kBoolean) return number != 0;
  return type == Type::kInteger ? Json(std::llround(number)) : Json(number);
}

void add_vehicle_column(const Trips& trips, std::vector<TripColumn>& columns) {
  if (!trips.vehicles.values.empty()) columns.push_back({"vehicle_id", trips.vehicles});
}

std::string format_seconds(double time) {
  return std::isnan(time) ? "" : fmt::format("{}", std::round(time * 1000) / 1000);
}

Json trip_feature(const Network& network, const Trips& trips, const std::vector<TripColumn>& columns,
                  std::size_t row, const Jagged<LonLat>& lines) {
  Json points = Json::array(), geometry;
  for (const LonLat point : line_of(network, trips, lines, row)) points.push_back({point.lon, point.lat});
  if (!points.empty()) geometry = {{"type", "LineString"}, {"coordinates", std::move(points)}};
  return {{"type", "Feature"},
          {"properties", properties_of(network, trips, columns, row)},
          {"geometry", std::move(geometry)}};
}

void write_trips(const std::string& path, const Network& network, const Trips& trips,
                 const std::vector<TripColumn>& columns, const Jagged<LonLat>& lines) {
  const std::string extension = table::fold(std::filesystem::path(path).extension().string());
  BufferedFile file(path);
  if (extension == "geojson" || extension == "json") {
    write_geojson(file, network, trips, columns, lines);
  } else {
    write_csv(file, network, trips, columns);
  }
  file.commit();
}

}  // namespace onward
