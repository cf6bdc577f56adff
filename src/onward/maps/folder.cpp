#include "onward/maps/folder.h"

#include <filesystem>

#include "onward/base/error.h"
#include "onward/geo/place_columns.h"
#include "onward/network/builder.h"
#include "onward/table/text.h"

namespace onward {
namespace {

namespace fs = std::filesystem;
using table::Column;
using table::ColumnSpec;
using table::Row;
using table::Table;

using Extensions = std::initializer_list<std::string_view>;

bool has_extension(const fs::path& file, Extensions extensions) {
  return table::is_among(file.extension().string(), extensions);
}

// The table of that name in any letter case, perhaps compressed, or "". NAME.csv comes first. Backups and
// hidden files, such as NAME.csv.bak, NAME.csv~ and ._NAME.csv, are not it.
std::string find_table(const fs::path& folder, const std::string& name,
                       Extensions extensions = {".csv", ".tsv", ".txt", ".jsonl", ".parquet"}) {
  std::error_code ignored;
  if (fs::exists(folder / (name + ".csv"), ignored)) return folder / (name + ".csv");
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    fs::path file = entry.path().filename();
    if (has_extension(file, {".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".zip"})) file = file.stem();
    if (has_extension(file, extensions) && table::fold(file.stem().string()) == table::fold(name) &&
        std::isalpha(static_cast<unsigned char>(file.string().front())) != 0)
      found.push_back(entry.path());
  }
  return found.empty() ? "" : std::ranges::min(found);
}

struct TablePaths {
  std::string edges, nodes = {}, turns = {}, closed = {}, profile = {};
};

TablePaths table_paths(const fs::path& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  if (!is_folder && !table::fold(path.filename().string()).starts_with("edges")) return {path};
  const fs::path folder = is_folder ? path : path.parent_path();
  std::string edges = is_folder ? find_table(folder, "edges") : path.string();
  // Reading one of these tells how to convert it.
  if (edges.empty()) edges = find_table(folder, "edges", {".shp", ".gpkg", ".feather", ".arrow"});
  return {edges, find_table(folder, "nodes"), find_table(folder, "forbidden_turns"),
          find_table(folder, "closed_roads"), find_table(folder, "profile")};
}

std::string_view text_of(const Row& row, const std::optional<Column>& column) {
  return column ? row.text(*column) : "";
}

bool has_value(const Row& row, const std::optional<Column>& column) {
  return !text_of(row, column).empty() && !table::means_missing(row.text(*column));
}

table::BadRows read_nodes(const table::Source& source, NetworkBuilder& builder) {
  const ColumnSpec id{"node id", {"node_id", "osmid node", "id"}};
  ColumnSpec lon = wanted_lon(), lat = wanted_lat();
  lon.option = lat.option = "";
  Table table(source, {id, lon, lat});
  const Column id_column = table.require(id), lon_column = table.require(lon),
               lat_column = table.require(lat);
  table.for_each_row([&](const Row& row) {
    const LonLat place{row.number(lon_column), row.number(lat_column)};
    if (!in_degrees(place)) throw InputError("{}: {}", row.place(), why_not_degrees(place));
    if (!builder.place_node(row.id(id_column), place)) {
      throw InputError("{}: node {} is listed twice, at different places; keep one", row.place(),
                       row.id(id_column));
    }
  });
  return table.bad_rows();
}

// What the reading of the other tables depends on.
struct EdgesRead {
  table::BadRows bad_rows;
  bool has_geometry_column, has_flow_column;
};

EdgesRead read_edges(const table::Source& source, Access vehicle, NetworkBuilder& builder,
                     std::vector<std::string>& notes) {
  const ColumnSpec id{"edge id", {"edge_id link_id", "id", "fid gid"}};
  // An undirected table of OSMnx has u and v in any order, and the street's direction in from and to.
  const ColumnSpec from{"start node", {"from_node from_node_id start_node source", "from", "u"}};
  const ColumnSpec to{"end node", {"to_node to_node_id end_node target", "to", "v"}};
  const ColumnSpec geometry{"geometry", {"geometry", "wkt geom the_geom", "geom_way wkb_geometry"}};
  std::vector<ColumnSpec> wanted = FlowColumns::wanted();
  wanted.insert(wanted.end(), {id, from, to, geometry});
  Table table(source, wanted);
  const Column from_column = table.require(from), to_column = table.require(to);
  const auto id_column = table.find(id), shape_column = table.find(geometry);
  const FlowColumns flow_of(table);
  // A plain "length" may be in degrees or feet, so a geometry is trusted before it.
  const auto length_column = table.find({"length", {"length_m", shape_column ? "" : "length"}});
  const auto highway_column = table.find({"road class", {"highway"}}),
             name_column = table.find({"name", {"name"}});
  const auto way_column = table.find({"way id", {"way_id", "osmid osm_id"}});
  const auto speed_column = table.find({"speed limit", {"maxspeed"}}),
             access_column = table.find({"access", {"open_to"}});

  std::vector<std::size_t> lines;
  std::vector<Flow> flows;
  std::size_t closed = 0;
  Jagged<LonLat> shape;
  table.for_each_row([&](const Row& row) {
    const Access access =
        has_value(row, access_column) ? parse_access(row.text(*access_column)) : kAllVehicles;
    const Flow flow = (access & vehicle) != 0 ? flow_of(row) : Flow::kClosed;
    if (flow == Flow::kClosed) {
      ++closed;
      if (!shape_column || !parse_lines(row.text(*shape_column), shape)) shape.clear();
      return builder.add_closed({"", row.text(from_column), row.text(to_column), shape.values, std::nullopt,
                                 text_of(row, highway_column), text_of(row, way_column),
                                 text_of(row, name_column)});
    }
    const std::string number = std::to_string(lines.size() + closed);
    EdgeRecord edge{id_column ? row.id(*id_column) : number, row.id(from_column), row.id(to_column)};
    if (const auto twin = builder.find_edge(edge.id)) {
      throw InputError(
          "{}, lines {} and {}: edge id {} is used twice; give each direction of a road its own id",
          table.name(), lines[*twin], row.line(), table::excerpt(edge.id));
    }
    if (has_value(row, shape_column)) {
      if (!parse_lines(row.text(*shape_column), shape))
        row.reject(*shape_column, "is not a LINESTRING in WKT or WKB");
      edge.shape = shape.values;
    }
    if (has_value(row, length_column)) edge.length = row.number(*length_column);
    edge.highway = text_of(row, highway_column);
    edge.way_id = text_of(row, way_column);
    edge.name = text_of(row, name_column);
    edge.speed_limit = parse_speed_limit(text_of(row, speed_column));
    edge.access = access;
    try {
      builder.add_edge(edge);
    } catch (const InputError& error) {
      throw InputError("{}: {}", row.place(), error.what());
    }
    lines.push_back(row.line());
    flows.push_back(flow);
  });
  if (lines.empty()) throw InputError("{} has no edges", table.name());
  if (length_column && table::fold(length_column->name) != "length") {
    builder.check_metres(fmt::format("{}: {}", table.name(), length_column->name));
  } else if (length_column && builder.replace_lengths_unless_metres()) {
    notes.push_back(fmt::format("{}: {} is not in metres, so lengths are measured between the nodes",
                                table.name(), length_column->name));
  }
  if (closed > 0)
    notes.push_back(fmt::format("{}: left out {} streets that are closed both ways", table.name(), closed));
  if (const std::size_t added = flow_of.found() ? builder.apply_flows(flows) : 0; added > 0) {
    notes.push_back(fmt::format("{}: {} two-way streets are listed once; the other direction of each is ID_r",
                                table.name(), added));
  }
  return {table.bad_rows(), shape_column.has_value(), flow_of.found()};
}

bool has_opposite(const Network& network, Index edge) {
  return std::ranges::any_of(network.successors()[edge],
                             [&](Index next) { return network.to_node(next) == network.from_node(edge); });
}

// Read as directed edges, streets that are listed once are all one-way, as those of no town are.
void refuse_streets_listed_once(const Network& network, const std::string& name) {
  constexpr std::size_t kLeastEdges = 100;
  const std::size_t edges = network.edge_count();
  std::size_t two_way = 0;
  for (Index edge = 0; edge < edges; ++edge) two_way += has_opposite(network, edge) ? 1 : 0;
  if (edges < kLeastEdges || 10 * two_way > edges) return;
  throw InputError(
      "{}: only {} of {} edges have an opposite, so two-way streets seem to be listed once. Give the "
      "directions in a column named oneway or two_way that says yes or no, or give each direction a row",
      name, two_way, edges);
}

table::BadRows read_turns(const table::Source& source, NetworkBuilder& builder) {
  const ColumnSpec from{"first edge", {"from_edge"}}, to{"second edge", {"to_edge"}};
  Table table(source, {from, to});
  const Column from_column = table.require(from), to_column = table.require(to);
  table.for_each_row([&](const Row& row) {
    const auto edge_in = [&](const Column& column) {
      const auto edge = builder.find_edge(row.id(column));
      if (!edge) row.reject(column, "is not among the edges");
      return *edge;
    };
    builder.forbid({edge_in(from_column), edge_in(to_column)});
  });
  return table.bad_rows();
}

table::BadRows read_closed_roads(const table::Source& source, NetworkBuilder& builder) {
  std::vector<ColumnSpec> wanted;
  for (const char* name : {"from_node", "to_node", "geometry", "highway", "way_id", "name"})
    wanted.push_back({name, {name}});
  Table table(source, wanted);
  const Column from = table.require(wanted[0]), to = table.require(wanted[1]),
               geometry = table.require(wanted[2]);
  const auto highway = table.find(wanted[3]), way = table.find(wanted[4]), name = table.find(wanted[5]);
  Jagged<LonLat> shape;
  table.for_each_row([&](const Row& row) {
    if (!parse_lines(row.text(geometry), shape)) row.reject(geometry, "is not a LINESTRING in WKT or WKB");
    builder.add_closed({"", row.id(from), row.id(to), shape.values, std::nullopt, text_of(row, highway),
                        text_of(row, way), text_of(row, name)});
  });
  return table.bad_rows();
}

const Profile& read_profile(const table::Source& source) {
  const ColumnSpec name{"profile", {"profile"}};
  Table table(source, {name});
  const Column column = table.require(name);
  std::string named;
  table.for_each_row([&](const Row& row) { named = row.text(column); });
  if (named.empty())
    throw InputError("{} names no profile; write one under its header, or delete it", table.name());
  try {
    return profile_named(named);
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.name(), error.what());
  }
}

}  // namespace

LoadedNetwork read_network_tables(const std::string& path, std::string_view profile) {
  const TablePaths paths = table_paths(path);
  if (paths.edges.empty())
    throw InputError("{} has no edges.csv; make one with `onward routes network`", path);
  const auto if_found = [](const std::string& file) {
    return file.empty() ? std::nullopt : std::optional<table::Source>(file);
  };
  const Profile& own = paths.profile.empty() ? profile_named(profile) : read_profile(paths.profile);
  refuse_other_profile(path, own, profile);
  return read_network_tables(paths.edges, if_found(paths.nodes), if_found(paths.turns), own,
                             if_found(paths.closed));
}

LoadedNetwork read_network_tables(const table::Source& edges, const std::optional<table::Source>& nodes,
                                  const std::optional<table::Source>& forbidden_turns, const Profile& profile,
                                  const std::optional<table::Source>& closed_roads) {
  NetworkBuilder builder(profile);
  table::BadRows bad;
  std::vector<std::string> notes;
  if (nodes) bad += read_nodes(*nodes, builder);
  const EdgesRead read = read_edges(edges, profile.vehicle, builder, notes);
  bad += read.bad_rows;
  // A graph without coordinates is saved with no nodes and an empty geometry column.
  if (nodes && !builder.has_geometry() && !read.has_geometry_column) {
    throw InputError("{} lists no nodes; export it again, or remove it to use the graph without coordinates",
                     nodes->name());
  }
  if (forbidden_turns) bad += read_turns(*forbidden_turns, builder);
  if (closed_roads) bad += read_closed_roads(*closed_roads, builder);
  std::ranges::move(bad.notes(), std::back_inserter(notes));
  Network network = std::move(builder).build();
  // Flows and forbidden turns show that directions were thought of. Without coordinates, any graph will do.
  if (network.has_geometry() && !read.has_flow_column && !forbidden_turns)
    refuse_streets_listed_once(network, edges.name());
  return {std::move(network), std::move(notes)};
}

std::vector<std::string> network_files(const std::string& path) {
  const TablePaths paths = table_paths(path);
  std::vector files{paths.edges, paths.nodes, paths.turns, paths.closed, paths.profile};
  std::erase(files, "");
  return files;
}

void refuse_other_profile(const std::string& path, const Profile& own, std::string_view asked) {
  if (asked.empty() || &profile_named(asked) == &own) return;
  throw InputError(
      "{} holds the roads and turns of the profile {}; give the map that it was made from with --profile {}",
      path, own.name, asked);
}

}  // namespace onward
