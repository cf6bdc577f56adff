#include "onward/base/file_kind.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "onward/base/error.h"

namespace onward {
namespace {

using Columns = std::set<std::string>;

struct Kind {
  FileKind kind;
  const char* name;
  std::string_view columns = "";  // Of a table: some that every release has written, and users' tables lack.
};

constexpr std::array kKinds{
    Kind{FileKind::kSessionModel, "a session model"},
    Kind{FileKind::kRouteModel, "a route model"},
    Kind{FileKind::kReport, "an Onward report"},
    Kind{FileKind::kOnnx, "an ONNX model from Onward"},
    Kind{FileKind::kOnnxIds, "a list of ids"},
    Kind{FileKind::kRecommendations, "a table of recommendations", "session_id,rank,item_id,score"},
    Kind{FileKind::kItemVectors, "a table of item vectors", "item_id,v0"},
    Kind{FileKind::kMatches, "a table of matched trips", "trip_id,edges,confidence,map"},
    Kind{FileKind::kPlans, "a table of plans", "trip_id,edges,rank,log_probability,map"},
    Kind{FileKind::kScores, "a table of scores", "trip_id,edges,nll,detour_score,map"},
    Kind{FileKind::kDetours, "a table of detours", "trip_id,edges,leaves,rejoins,map"},
    Kind{FileKind::kFixes, "a table of matched fixes", "trip_id,status,edge_id,offset_m,road_lon"},
    Kind{FileKind::kCorrections, "a map of corrections", "kind,trips,vehicles,way_ids,map"},
    Kind{FileKind::kEdges, "an edge table from Onward", "edge_id,from_node,to_node,length_m,way_id,geometry"},
    Kind{FileKind::kClickSplit, "a part of a split click log", "session_id,item_id"},
    Kind{FileKind::kTripSplit, "a part of split trips", "start_time,edges"},
};

constexpr std::string_view kGpsSplitColumns = "trip_id,time,geometry";
constexpr std::string_view kGeoJsonStart = R"({"type":"FeatureCollection","map":")";

// Whether an output has it depends on the options or the input.
bool is_optional(const std::string& column) {
  static const Columns optional{"time",
                                "start_time",
                                "vehicle_id",
                                "entry_s",
                                "reason",
                                "duration_s",
                                "duration_p10_s",
                                "duration_p90_s",
                                "uses_corrections",
                                "streets",
                                "start_offset_m",
                                "start_distance_m",
                                "start_lon",
                                "start_lat",
                                "end_offset_m",
                                "end_distance_m",
                                "end_lon",
                                "end_lat",
                                "step"};
  const bool of_vector = column.starts_with('v') && column.find_first_not_of("0123456789", 1) == column.npos;
  return of_vector || optional.contains(column);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::string_view first_line(std::string_view text) { return text.substr(0, text.find_first_of("\r\n")); }

// Those of a CSV header, or the properties of the first feature in Onward's GeoJSON, which has one a line.
Columns columns_of(std::string_view head) {
  std::string_view line = first_line(head);
  Columns columns;
  if (head.starts_with(kGeoJsonStart)) {
    line = first_line(head.substr(std::min(line.size() + 1, head.size())));
    const auto feature = nlohmann::json::parse(
        std::string(line.substr(0, line.find(R"(,"geometry":)"))) + '}', nullptr, false);
    if (!feature.contains("properties")) return {};
    for (const auto& property : feature["properties"].items()) columns.insert(property.key());
    columns.insert("map");
    return columns;
  }
  for (std::size_t start = 0, end = 0; end < line.size(); start = end + 1) {
    end = std::min(line.find(',', start), line.size());
    columns.emplace(line.substr(start, end - start));
  }
  return columns;
}

// A file too damaged to say what it is may be of either kind.
bool is_model(std::string_view head, std::string_view task) {
  if (!starts_as_model(head)) return false;
  if (!contains(head, R"("format":"onward")")) return !contains(head, R"("data_offsets")");
  const auto says = [&](std::string_view kind) {
    return contains(head, fmt::format(R"("kind":"{}")", kind));
  };
  return says(task) || !(says("sessions") || says("routes"));
}

bool is_of(const Kind& kind, std::string_view head) {
  switch (kind.kind) {
    case FileKind::kSessionModel:
      return is_model(head, "sessions");
    case FileKind::kRouteModel:
      return is_model(head, "routes");
    case FileKind::kReport:
      return head.starts_with("<!doctype html>") && contains(head, "<title>Onward report</title>");
    case FileKind::kOnnx:  // The fields ir_version and producer_name.
      return head.starts_with('\x08') && head.find("\x12\x06onward") == 2;
    case FileKind::kOnnxIds:
      return head.starts_with("[\"");
    default:
      const Columns columns = columns_of(head);
      const auto has = [&](std::string_view all) { return std::ranges::includes(columns, columns_of(all)); };
      return has(kind.columns) || (kind.kind == FileKind::kTripSplit && has(kGpsSplitColumns));
  }
}

const Kind* find_kind(FileKind stated, std::string_view head) {
  const auto* found = std::ranges::find_if(kKinds, [&](const Kind& kind) {
    if (stated != FileKind::kAsWritten) return kind.kind == stated;
    return kind.kind != FileKind::kTripSplit && is_of(kind, head);
  });
  return found == kKinds.end() ? nullptr : found;
}

std::string describe(std::string_view head) {
  const Kind* kind = find_kind(FileKind::kAsWritten, head);
  // Any click log has the columns of a split one.
  if (kind != nullptr && kind->kind != FileKind::kClickSplit) return fmt::format("it is {}", kind->name);
  const std::string_view line = first_line(head).substr(0, 60);
  const bool is_text = std::ranges::all_of(line, [](char c) { return c == '\t' || (c >= ' ' && c <= '~'); });
  return is_text && !line.empty() ? fmt::format("it starts with '{}'", line) : "it holds other data";
}

std::string read_head(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return "";
  std::ifstream file(path, std::ios::binary);
  if (!file) throw PathError("see what is in the output", path, errno);
  std::string head(kHeadBytes, '\0');
  head.resize(file.read(head.data(), std::ssize(head)).gcount());
  return head;
}

}  // namespace

bool starts_as_model(std::string_view head) {
  return head.size() > 8 && head.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

bool is_model_file(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return false;
  std::string head(16, ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return starts_as_model(head);
}

void refuse_other_kind(const std::string& path, FileKind stated, std::string_view head) {
  if (stated == FileKind::kAsWritten && head.empty()) return;
  const std::string old = read_head(path);
  if (old.empty()) return;
  const auto refuse = [&](std::string_view wanted, std::string_view found) {
    throw InputError("the output {} exists and is not {}: {}. Choose another name, or delete it", path,
                     wanted, found);
  };
  const Kind* kind = find_kind(stated, head);
  if (kind != nullptr && kind->columns.empty()) {
    if (!is_of(*kind, old)) refuse(kind->name, describe(old));
    return;
  }

  const Columns before = columns_of(old), after = columns_of(head);
  // GeoJSON with no feature names no column.
  const bool both_geojson =
      old.starts_with(kGeoJsonStart) && (head.empty() || head.starts_with(kGeoJsonStart));
  if (both_geojson && (before.empty() || kind == nullptr)) return;
  if (!head.empty() && before == after) return;
  if (kind == nullptr) return refuse("of the kind that would be written", describe(old));
  if (!is_of(*kind, old)) refuse(kind->name, describe(old));
  if (after.empty() || kind->kind == FileKind::kTripSplit) return;
  for (const std::string& column : before) {
    if (!after.contains(column) && !is_optional(column))
      refuse(kind->name, fmt::format("it also has the column {}", column.substr(0, 60)));
  }
}

}  // namespace onward
