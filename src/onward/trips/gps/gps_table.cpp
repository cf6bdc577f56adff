#include "onward/trips/gps/gps_table.h"

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "onward/base/vocabulary.h"
#include "onward/table/text.h"

namespace onward {
namespace {

// Rows that were parsed beforehand. A row may lack the columns that only later rows brought.
class ParsedRows : public table::RowSource {
 public:
  void set(std::string_view column, std::string_view text) {
    const Index position = positions_.add(column);
    if (position == columns_.size()) columns_.emplace_back(column);
    rows_.values.push_back(position);
    cells_.add_row(text);
  }

  void end_row(std::size_t line) {
    rows_.end_row();
    lines_.push_back(line);
  }

  const std::vector<std::string>& columns() const override { return columns_; }

  // first_line serves as the number of the batch's first row.
  bool fetch(table::RowBatch& batch) override {
    batch.first_line = std::exchange(next_row_, next_row_ + kBatchRows);
    return batch.first_line < rows_.size();
  }

  void split(table::RowBatch& batch) const override {
    for (std::size_t row = batch.first_line; row < std::min(batch.first_line + kBatchRows, rows_.size());
         ++row) {
      const std::size_t start = batch.cells.size();
      batch.cells.resize(start + columns_.size());
      for (std::size_t cell = rows_.offsets[row]; cell < rows_.offsets[row + 1]; ++cell) {
        batch.cells[start + rows_.values[cell]] = text_at(cells_, cell);
      }
      batch.lines.push_back(lines_[row]);
    }
  }

 private:
  static constexpr std::size_t kBatchRows = 1024;

  std::vector<std::string> columns_;
  Vocabulary positions_;
  Jagged<Index> rows_;  // The column of each of cells_.
  Texts cells_;
  std::vector<std::size_t> lines_;
  std::size_t next_row_ = 0;
};

// The children of that name, with any namespace prefix.
std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    const std::string_view whole = child.name();
    if (whole.substr(whole.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

void read_gpx(table::TextStream& text, ParsedRows& rows) {
  const std::string xml = text.read_all();
  pugi::xml_document document;
  if (const auto parsed =
          document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed) {
    throw InputError("{}, line {}: the XML is damaged ({}); export it again", text.name(),
                     1 + table::count_line_ends(std::string_view(xml).substr(0, parsed.offset)),
                     parsed.description());
  }
  std::vector tracks = children(document.document_element(), "trk");
  const bool routes = tracks.empty();
  if (routes) tracks = children(document.document_element(), "rte");
  std::size_t line = 1, counted = 0, segments = 0;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const std::string id = file_stem(text.name()) + (tracks.size() > 1 ? fmt::format("-{}", i + 1) : "");
    for (const pugi::xml_node segment : routes ? std::vector{tracks[i]} : children(tracks[i], "trkseg")) {
      const std::string number = std::to_string(++segments);
      for (const pugi::xml_node point : children(segment, routes ? "rtept" : "trkpt")) {
        const std::vector times = children(point, "time");
        rows.set(kGpxTrack, id);
        rows.set(kGpxSegment, number);
        rows.set("lon", table::trim(point.attribute("lon").value()));
        rows.set("lat", table::trim(point.attribute("lat").value()));
        rows.set("time", times.empty() ? "" : table::trim(times[0].child_value()));
        const auto offset = std::clamp<std::size_t>(point.offset_debug(), counted, xml.size());
        line += table::count_line_ends(std::string_view(xml).substr(counted, offset - counted));
        counted = offset;
        rows.end_row(line);
      }
    }
  }
}

// Nested properties are named as in JSON Lines: trip.id.
void set_properties(const Json& properties, ParsedRows& rows, const std::string& prefix = "") {
  for (const auto& property : properties.items()) {
    const Json& value = property.value();
    if (value.is_object()) {
      set_properties(value, rows, prefix + property.key() + '.');
    } else if (!value.is_null()) {
      rows.set(prefix + property.key(), value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
}

void add_feature(const Json& feature, std::size_t number, ParsedRows& rows) {
  if (feature.contains("id")) set_properties({{"id", feature["id"]}}, rows);
  if (feature.contains("properties") && feature["properties"].is_object())
    set_properties(feature["properties"], rows);
  const Json& geometry = feature.contains("geometry") ? feature["geometry"] : feature;
  const std::string type = geometry.is_object() ? geometry.value("type", "") : "";
  const bool usable = type == "Point" || type == "LineString" || type == "MultiLineString";
  rows.set("geometry", usable ? geometry.at("coordinates").dump() : type);
  rows.end_row(number);
}

void read_geojson(table::TextStream& text, ParsedRows& rows) {
  std::size_t features = 0;
  std::array<std::size_t, table::kMaxNesting + 2> keys{};  // Of each object that is open, by depth.
  const auto check_count = [&](std::size_t properties) {
    if (properties <= table::kMaxColumns) return;
    throw InputError("{} has more than {} properties, the limit; export fewer", text.name(),
                     table::kMaxColumns);
  };
  // Each feature of a collection is dropped as soon as it is read.
  const auto take_feature = [&](int depth, Json::parse_event_t event, Json& value) {
    if (static_cast<std::size_t>(depth) > table::kMaxNesting) {
      throw InputError("{} is nested deeper than {} levels, the limit", text.name(), table::kMaxNesting);
    }
    // Each key is searched for among those before it.
    if (event == Json::parse_event_t::object_start) keys[depth + 1] = 0;
    if (event == Json::parse_event_t::key) check_count(++keys[depth]);
    if (event != Json::parse_event_t::object_end || depth > 2) return true;
    // A property may be called "geometry" too.
    const bool is_feature =
        value.contains("geometry") && (value["geometry"].is_object() || value.contains("properties") ||
                                       value.value("type", Json()) == "Feature");
    if (!is_feature && (depth > 0 || !value.contains("coordinates"))) return true;
    add_feature(value, ++features, rows);
    check_count(rows.columns().size());
    return false;
  };
  try {
    [[maybe_unused]] const Json rest = Json::parse(text.read_all(), take_feature);
  } catch (const Json::exception& error) {
    throw InputError("{} is not valid GeoJSON ({}); export it again", text.name(), error.what());
  }
}

// One feature a line is JSON Lines, which the table reader takes as it is.
bool is_geojson(std::string_view head) {
  if (!table::is_json(head)) return false;
  const auto holds = [&](std::string_view word) { return head.find(word) != std::string_view::npos; };
  if (holds("\"FeatureCollection\"")) return true;
  std::string_view rest = table::trim(head);
  const bool object_a_line = table::trim(table::take_until(rest, '\n')).ends_with('}') && !rest.empty();
  return holds("\"coordinates\"") && !object_a_line;
}

}  // namespace

table::Table open_gps_table(const table::Source& source, const std::vector<table::ColumnSpec>& wanted) {
  if (source.is_arrow()) return {source, wanted};
  table::TextStream text(source.path());
  const bool gpx = table::trim(text.head()).starts_with('<');
  if (!gpx && !is_geojson(text.head())) return {std::move(text), wanted};
  auto rows = std::make_unique<ParsedRows>();
  (gpx ? read_gpx : read_geojson)(text, *rows);
  if (rows->columns().empty())
    throw InputError("{} holds no {}", text.name(), gpx ? "GPX track" : "GeoJSON feature");
  return {gpx ? text.name() : text.name() + " (counting a feature as a line)", std::move(rows)};
}

std::string file_stem(const std::string& path) {
  if (path.empty()) return "trace";
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (name.extension() == ".gz" || name.extension() == ".zst" || name.extension() == ".bz2")
    name = name.stem();
  return name.stem();
}

}  // namespace onward
