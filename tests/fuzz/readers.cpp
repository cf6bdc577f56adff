// Targets for tables and geometry. The first byte of an input picks the options.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "fuzz/target.h"
#include "onward/network/edge_index.h"
#include "onward/routes.h"
#include "onward/sessions.h"
#include "onward/table/csv_writer.h"
#include "onward/table/text.h"
#include "support/grid_network.h"

namespace onward::fuzz {
namespace {

using namespace std::string_literals;

void values(std::string_view input) {
  const std::string pattern(table::take_until(input, '\n'));
  std::optional<table::Time> by_pattern;
  try {
    by_pattern = table::TimePattern(pattern).parse(input);
  } catch (const InputError&) {
    by_pattern.reset();
  }
  for (const auto time : {table::parse_time(input), by_pattern}) {
    const auto again = time ? table::parse_iso_time(table::format_time(*time)) : std::nullopt;
    require(!again || again == time, "a time that is written reads back the same");
  }
  table::parse_clock(input);
  table::parse_number(input, table::decimal_mark_of({&input, 1}));
  require(table::is_utf8(table::excerpt(input)), "a message is UTF-8");
  std::string field;
  table::append_field(field, input);
  require(field.size() < 2 || (field[0] != '=' && field[0] != '@'), "no field is a formula");

  Jagged<LonLat> lines, again;
  if (!parse_lines(input, lines) || lines.empty()) return;
  require(parse_lines(to_wkt(lines[0]), again) && std::ranges::equal(lines[0], again.values),
          "a line that is written reads back the same");
}

void logs(std::string_view input) {
  const std::size_t choice = take_number(input);
  const std::string path = write("input", input);
  clicks::LogOptions options;
  options.keep_columns = true;
  options.max_bad_rows = choice / 8 % 2 * 100;
  switch (choice % 8) {
    case 1:
      options.format = "lines";
      break;
    case 2:
      options.session = "1", options.time = "2", options.item = "3";
      break;
    case 3:
      options.types = {"view"}, options.min_count = 2;
      break;
    case 4:
      options.time_format = "spreadsheet";
      break;
    case 5:
      sessions::read_item_list(path);
      return void(sessions::ItemTable(path, {}));
    default:
      break;
  }
  const clicks::Log log = clicks::read_log({path}, options);
  log.summary();
  log.notes();
  for (const Index item : log.sessions.values) require(item < log.items.size(), "each click has an item");
  require(log.names.size() == log.sessions.size(), "each session has a name");
}

void trips(std::string_view input) {
  static const Network network = grid_network(4);
  const std::size_t choice = take_number(input);
  TripOptions options;
  options.ends_only = choice % 4 == 1;
  if (choice % 4 == 2) options.cut_minutes = 1;
  const table::Sources sources{write("input", input)};
  std::optional<routes::Grid> grid;
  if (choice % 4 == 3) return void(routes::open_on_grid(sources, options, 500, grid));
  const TripInput read = open_trips(network, sources, options);
  read.summary();
  read.notes();
  for (const Index edge : read.trips.edges.values)
    require(edge < network.edge_count() || (options.ends_only && edge == kNoEdge), "each edge is known");
}

void use(const Network& network) {
  describe(network);
  if (network.has_geometry()) const EdgeIndex index(network);
}

void map(std::string_view input) { use(open_network(write("input", input)).network); }

void folder(std::string_view input) {
  std::filesystem::create_directory("network");
  for (const char* name : {"edges", "nodes", "forbidden_turns", "closed_roads", "profile"}) {
    const std::string path = fmt::format("network/{}.csv", name);
    std::filesystem::remove(path);
    if (!input.empty()) write(path, table::take_until(input, '\f'));
  }
  use(open_network("network").network);
}

const std::string kGzipped =  // "session_id,item_id\n1,a\n", as one stored block with no checksum after it.
    "\x1F\x8B\x08\0\0\0\0\0\0\x03\x01\x17\0\xE8\xFFsession_id,item_id\n1,a\n"s;
const std::string kInZstd = "\x28\xB5\x2F\xFD\0\x58\xB9\0\0session_id,item_id\n1,a\n"s;

}  // namespace

std::vector<Target> reader_targets() {
  return {
      {"values",
       values,
       {"\n2024-03-21T13:30:00.25+01:00", "\n1709285400123.5", "%d/%m/%Y %H:%M%z\n21/03/2024 13:30+0100",
        "%b %d, %Y\nMar 21, 2024 at 1:30 PM", "\n2261-12-31 23:59:60-18:00", "\n-1 234,5e3", "\n=A1;@b(1)",
        "\nSRID=4326;MULTILINESTRING Z ((1 2 3, 4 5 6), (7 8, 9 1))", "\n[[-8.61, 41.14], [-8.62, 41.15]]"}},
      {"logs",
       logs,
       {"0a b c\nb c\n", "1a,b\nb,c,d\n", "21\t2024-03-01T09:30:00Z\t7\n1\t2024-03-01T09:31:00Z\t8\n",
        ("0Title\n\nsession_id;item_id;eventdate;timeframe\r\n1;\"a;\"\"b\";2016-05-09;5,5\r\n1;c;2016-05-09;"
         "2\r\n"),
        "0user_id,item_id,time\nu,a,1678-01-02\nu,b,2261-12-30\nv,a,2024-01-01 9:30 PM\n",
        "3user_session,product_id,event_type,date,time\ns,a,view,01/02/2024,9:30\ns,a,view,21/02/2024,9:31\n",
        "4session_id|item_id|date\n1|a|45372.5625\n1|b|45372,6\n", "5item_id,title,category\na,Hat,wear\n",
        "8session_id,items,session_start\n1,\"['a', \"\"b\\n\"\"]\",1709285400123\n2,{c d},1709285400\n",
        R"(0{"session":1,"events":[{"aid":7,"ts":1659304800025,"type":"clicks"},{"aid":8,"ts":1659304800026}]})",
        "0{\"user\":{\"id\":\"u\"},\"items\":[1,null,\"b\"]}\n{\"user\":{\"id\":\"v\"},\"items\":[]}\n",
        "0\xFF\xFE\x61\0 \0\x62\0\n\0"s, "0" + kGzipped, "0" + kInZstd}},
      {"trips",
       trips,
       {"1edges\n0 unknown\n0 5\n", "0trip_id,start_time,edges\n1,1709285400,00-10 10-20 20-21\n1,,x 21-22\n",
        "1edges\n00-10 33-32\n",
        "0trip_id,lon,lat,time\n1,10,0,0\n1,10.001,0,9\n1,10.0018,0.001,20\n1,10.0018,0.0026,40\n",
        "2vehicle,lng,lat,time\nv,10,0,0\nv,10.002,0,20\nv,10.002,0,900\nv,10.002,0.002,920\n",
        "3trip_id,lon,lat\n1,10,0\n1,10.01,0\n1,10.02,0.01\n",
        "0TRIP_ID,TIMESTAMP,POLYLINE\n1,1372636858,\"[[10,0],[10.001,0],[10.002,0]]\"\n",
        "0trip_id;times;geometry\n1;[0,9,20];LINESTRING (10 0, 10.001 0, 10.002 0)\n",
        R"(0<gpx><trk><trkseg><trkpt lon="10" lat="0"><time>2024-03-01T09:30:00Z</time></trkpt><trkpt lon="10.002" lat="0"><time>2024-03-01T09:30:20Z</time></trkpt></trkseg></trk></gpx>)",
        R"(0{"type":"FeatureCollection","features":[{"id":1,"properties":{"times":[0,20]},"geometry":{"type":"LineString","coordinates":[[10,0],[10.002,0]]}}]})"}},
      {"graphml",
       map,
       {R"(<graphml><key id="x" attr.name="x"/><key id="y" attr.name="y"/><key id="g" attr.name="geometry"/>
<key id="l" attr.name="length"/><graph edgedefault="undirected">
<node id="a"><data key="x">10</data><data key="y">0</data></node>
<node id="b"><data key="x">10.1</data><data key="y">0</data></node>
<edge id="e" source="a" target="b" directed="true"><data key="g">LINESTRING (10 0, 10.1 0)</data></edge>
<edge source="b" target="a"><data key="l">5</data></edge></graph></graphml>)"}},
      {"osm", map, {R"(<osm version="0.6"><node id="1" lon="10" lat="0"/><node id="2" lon="10.001" lat="0"/>
<node id="3" lon="10.001" lat="0.001"><tag k="barrier" v="bollard"/></node><node id="4" lon="10" lat="0.001"/>
<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/><tag k="oneway" v="yes"/></way>
<way id="2"><nd ref="2"/><nd ref="3"/><nd ref="4"/><nd ref="9"/><tag k="highway" v="service"/></way>
<way id="3"><nd ref="2"/><nd ref="4"/><tag k="highway" v="residential"/></way>
<way id="4"><nd ref="4"/><nd ref="1"/><tag k="highway" v="residential"/></way>
<relation id="1"><member type="way" ref="1" role="from"/><member type="node" ref="2" role="via"/>
<member type="way" ref="2" role="to"/><tag k="type" v="restriction"/><tag k="restriction" v="only_left_turn"/></relation>
<relation id="2"><member type="way" ref="1" role="from"/><member type="way" ref="3" role="via"/>
<member type="way" ref="4" role="to"/><tag k="type" v="restriction"/><tag k="restriction" v="no_u_turn"/></relation></osm>)"}},
      {"folder",
       folder,
       {"edge_id,from_node,to_node\ne,a,b\nf,b,a\n\fnode_id,lon,lat\na,10,0\nb,10.1,0\n\ffrom_edge,to_"
        "edge\ne,f\n",
        "u;v;length_m;highway;name;geometry\na;b;5,5;primary;A;LINESTRING (10 0, 10.1 "
        "0)\nb;b;;;;[[10.1,0],[10.1,0]]\n",
        "source target\n1 2\n2 3\n"}},
  };
}

}  // namespace onward::fuzz
