#include "onward/base/buffered_file.h"
#include "onward/maps/folder.h"
#include "onward/network/amendment.h"
#include "onward/table/csv_writer.h"

namespace onward {
namespace {

void append_fields(std::string& text, std::initializer_list<std::string_view> fields) {
  for (const std::string_view& field : fields) {
    if (&field != fields.begin()) text += ',';
    table::append_field(text, field);
  }
}

void write_edges(const Network& network, BufferedFile& file) {
  const Texts& nodes = network.data().node_ids;
  file.text = "edge_id,from_node,to_node,length_m,highway,way_id,name,geometry,maxspeed,open_to\n";
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    append_fields(file.text, {network.edge_ids()[edge], text_at(nodes, network.from_node(edge)),
                              text_at(nodes, network.to_node(edge)), fmt::format("{}", network.length(edge)),
                              network.highway(edge), network.way_id(edge), network.name(edge)});
    file.text += ',';
    // Most of the file is WKT, which needs quotes for its commas and no other care.
    if (network.has_geometry()) ((file.text += '"') += to_wkt(network.shape(edge))) += '"';
    file.text += network.speed_limit(edge) > 0 ? fmt::format(",{},", network.speed_limit(edge)) : ",,";
    if (network.access(edge) != kAllVehicles) file.text += format_access(network.access(edge));
    file.end_line();
  }
}

void write_nodes(const Network& network, BufferedFile& file) {
  file.text = "node_id,lon,lat\n";
  std::vector<bool> written(network.node_count());
  const auto write = [&](Index node, LonLat place) {
    if (written[node]) return;
    written[node] = true;
    table::append_field(file.text, text_at(network.data().node_ids, node));
    file.text += fmt::format(",{},{}", place.lon, place.lat);
    file.end_line();
  };
  for (Index edge = 0; edge < network.data().shapes.size(); ++edge) {
    write(network.from_node(edge), network.start(edge));
    write(network.to_node(edge), network.end(edge));
  }
}

void write_turns(const Network& network, BufferedFile& file) {
  file.text = "from_edge,to_edge\n";
  for (const Turn turn : network.data().forbidden_turns) {
    append_fields(file.text, {network.edge_ids()[turn.from], network.edge_ids()[turn.to]});
    file.end_line();
  }
}

void write_closed_roads(const ClosedRoads& closed, BufferedFile& file) {
  file.text = "from_node,to_node,highway,way_id,name,geometry\n";
  for (std::size_t i = 0; i < closed.size(); ++i) {
    append_fields(file.text,
                  {text_at(closed.from_nodes, i), text_at(closed.to_nodes, i), text_at(closed.highways, i),
                   text_at(closed.way_ids, i), text_at(closed.names, i), to_wkt(closed.shapes[i])});
    file.end_line();
  }
}

}  // namespace

void write_network_folder(const Network& network, const std::string& folder) {
  if (!network.corrections().empty()) return write_network_folder(Network(amended(network, {})), folder);
  create_folder(folder);
  // All are written even if empty, so that none is left over from another map.
  BufferedFile edges(folder + "/edges.csv"), nodes(folder + "/nodes.csv"),
      turns(folder + "/forbidden_turns.csv"), closed(folder + "/closed_roads.csv"),
      profile(folder + "/profile.csv");
  write_edges(network, edges);
  write_nodes(network, nodes);
  write_turns(network, turns);
  write_closed_roads(network.data().closed, closed);
  profile.text = fmt::format("profile\n{}\n", network.profile().name);
  commit_together(nodes, turns, closed, profile, edges);
}

}  // namespace onward
