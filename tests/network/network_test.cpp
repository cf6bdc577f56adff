#include "onward/network/network.h"

#include <nlohmann/json.hpp>

#include "onward/base/random.h"
#include "onward/maps/folder.h"
#include "onward/network/edge_index.h"
#include "onward/network/reach.h"
#include "onward/network/search.h"
#include "onward/trips/trip_reader.h"
#include "support/grid_network.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Index edge(const Network& network, std::string_view id) { return network.edge_ids().find(id).value(); }

TEST(Geo, ReadsLinesInWktAndJson) {
  Jagged<LonLat> lines;
  for (const char* text :
       {"LINESTRING (1 2, 3.5 -4)", "SRID=4326;linestring z(1 2 9,3.5 -4 9)", "[[1,2], [3.5,-4]]"}) {
    ASSERT_TRUE(parse_lines(text, lines)) << text;
    EXPECT_EQ(lines, (Jagged<LonLat>{{{1, 2}, {3.5, -4}}})) << text;
  }
  ASSERT_TRUE(parse_lines("MULTILINESTRING ((1 2, 3 4), (5 6, 7 8))", lines));
  EXPECT_EQ(lines.size(), 2);
  for (const char* text : {"POLYGON ((1 2, 3 4))", "[[1,2],[3", "LINESTRING (1, 2)", "[[1,nan]]", "1 2"}) {
    EXPECT_FALSE(parse_lines(text, lines)) << text;
  }
}

TEST(Network, LinksLegalTurnsBothWays) {
  const Network network = grid_network(3, 100, {{"01-11", "11-12"}});
  EXPECT_EQ(ids_of(network, network.successors()[edge(network, "01-11")]), "11-01 11-10 11-21");
  EXPECT_EQ(ids_of(network, network.predecessors()[edge(network, "11-12")]), "10-11 12-11 21-11");
  const Jagged<Index>& before = network.predecessors();
  for (Index to = 0; to < network.edge_count(); ++to) {
    for (std::size_t at = before.offsets[to]; at < before.offsets[to + 1]; ++at) {
      EXPECT_EQ(network.find_turn(before.values[at], to), network.predecessor_turns()[at]);
    }
  }
  EXPECT_NEAR(network.turn_angle(edge(network, "01-11"), edge(network, "11-10")), std::numbers::pi / 2, 1e-4);
  EXPECT_NEAR(network.length(0), 100, 1e-3);
}

TEST(Network, RefusesArraysThatDoNotFit) {
  NetworkData data = grid_network(2).data();
  data.to_nodes[0] = 99;
  EXPECT_THAT([&] { Network{data}; }, Refuses("damaged"));
}

TEST(EdgeSearch, SettlesTheCheapestFirstAndLeavesNothingToTheNextSearch) {
  const Network network = grid_network(4, 100, {{"00-10", "10-11"}});
  for (const auto& [origin, metres_to_goal] : {std::pair("01-11", 100), std::pair("00-10", 400)}) {
    EdgeSearch search(network);
    search.offer(edge(network, origin), 0);
    for (Index at = 0; (at = search.settle_next(450)) != kNoEdge;) {
      for (const Index next : network.successors()[at])
        search.offer(next, search.cost(at) + network.length(next), at);
    }
    EXPECT_NEAR(search.cost(edge(network, "11-12")), metres_to_goal, 0.01);
  }
}

TEST(Reach, AgreesWithAFloodOnRandomGraphs) {
  for (std::size_t edges = 20; edges < 120; edges += 5) {
    const Network network = random_network(40, edges);
    for (Index from = 0; from < edges; ++from) {
      std::vector flooded{from};
      for (std::size_t i = 0; i < flooded.size(); ++i) {
        for (const Index next : network.successors()[flooded[i]]) {
          if (std::ranges::count(flooded, next) == 0) flooded.push_back(next);
        }
      }
      for (Index to = 0; to < edges; ++to)
        ASSERT_EQ(network.derived<Reach>().leads(from, to), std::ranges::count(flooded, to) > 0);
    }
  }
}

TEST(EdgeIndex, FindsWhatAFullScanFinds) {
  const Network network = grid_network(8, 130);
  const EdgeIndex index(network);
  Random random{1};
  std::vector<NearbyEdge> near, all;
  for (int i = 0; i < 200; ++i) {
    const LonLat place = metres(random.uniform(-100, 1000), random.uniform(-100, 1000));
    index.within(place, 70, near);
    index.within(place, 1e5, all);
    ASSERT_EQ(all.size(), network.edge_count());
    EXPECT_EQ(near.size(), std::ranges::count_if(all, [](auto found) { return found.distance <= 70; }));
  }
  const auto nearest = index.nearest(metres(40, -500), 1000);
  ASSERT_EQ(nearest.size(), 2);
  EXPECT_EQ(nearest[0].edge, edge(network, "00-10"));
  EXPECT_NEAR(nearest[0].distance, 500, 0.1);
  EXPECT_NEAR(nearest[0].along, 40, 0.1);
  EXPECT_TRUE(index.nearest(metres(40, -500), 400).empty());
}

TEST(NetworkFolder, TakesAPlainLengthOnlyIfItIsInMetres) {
  const ScratchFolder folder;
  folder.write("nodes.csv", "node_id,lon,lat\na,10,0\nb,10,0.009\n");
  for (const auto& [given, metres] : {std::pair("1200", 1200), {"1.2", 1001}, {"3937", 1001}}) {
    const std::string edges = folder.write("edges.csv", fmt::format("u,v,Length\na,b,{}\n", given));
    const LoadedNetwork loaded = read_network_tables(edges);
    EXPECT_NEAR(loaded.network.length(0), metres, 1);
    EXPECT_EQ(loaded.notes.empty(), metres == 1200);
  }
}

TEST(NetworkFolder, ReadsBackWhatItWrote) {
  const ScratchFolder folder;
  const Network network = grid_network(3, 100, {{"01-11", "11-12"}});
  write_network_folder(network, folder.path("city"));
  const Network again = read_network_tables(folder.path("city")).network;
  EXPECT_EQ(again.fingerprint(), network.fingerprint());
  EXPECT_EQ(again.successors(), network.successors());
  EXPECT_EQ(again.data().shapes, network.data().shapes);
  EXPECT_EQ(again.data().lengths, network.data().lengths);
}

TEST(NetworkFolder, TakesAnyGraphWithoutGeometry) {
  const ScratchFolder folder;
  folder.write("edges.csv", "edge_id,from_node,to_node\n7,a,b\n007,a,b\nloop,b,b\nend,b,c\nfar,x,y\n");
  write_network_folder(read_network_tables(folder.path()).network, folder.path("copy"));
  const Network network = read_network_tables(folder.path("copy")).network;
  EXPECT_FALSE(network.has_geometry());
  EXPECT_EQ(ids_of(network, network.successors()[edge(network, "007")]), "loop end");
  EXPECT_EQ(describe(network)["parts"], 2);
  EXPECT_EQ(describe(network)["edges_outside_largest_part"], 1);
  EXPECT_THAT([&] { EdgeIndex{network}; }, Refuses("no coordinates"));
}

TEST(NetworkFolder, ReadsTheTablesOfOsmnxAndFmm) {
  const ScratchFolder folder;
  folder.write("nodes.csv", "osmid,y,x\n5,0,10\n6,0,10.001\n");
  folder.write("edges.csv",
               "u,v,key,osmid,highway,length\n5,6,0,\"[1, 2]\",\"['primary', 'service']\",120\n");
  const Network osmnx = read_network_tables(folder.path()).network;
  EXPECT_EQ(osmnx.way_id(0), "[1, 2]");
  EXPECT_EQ(osmnx.road_class(0), RoadClass::kPrimary);
  EXPECT_EQ(osmnx.length(0), 120);

  const std::string path =
      folder.write("fmm.csv", "WKT;id;source;target;length\nLINESTRING (10 0,10.001 0);4;5;6;0.001\n");
  EXPECT_NEAR(read_network_tables(path).network.length(0), 111.2, 0.1);
}

TEST(NetworkFolder, NamesTheCauseOfARefusal) {
  const ScratchFolder folder;
  const auto read = [&] { read_network_tables(folder.path()); };
  EXPECT_THAT(read, Refuses("no edges.csv"));
  folder.write("edges.csv", "edge_id,from_node,to_node\n1,a,b\n2,b,a\n1,b,c\n");
  EXPECT_THAT(read, Refuses("lines 2 and 4"));
  folder.write("nodes.csv", "node_id,lon,lat\na,1,2\n");
  EXPECT_THAT(read, Refuses("line 2: node \"b\" has no coordinates"));
  folder.write("nodes.csv", "node_id,lon,lat\na,529000,4555000\n");
  EXPECT_THAT(read, Refuses("projected metres"));
}

class TripFiles : public testing::Test {
 protected:
  TripReader read(const std::string& text, const TripOptions& options = {}) {
    table::Table table(folder.write("trips.csv", text), TripColumns::wanted(options));
    TripReader reader(network, options);
    reader.read(table);
    return reader;
  }

  std::vector<std::string> rows(const Trips& trips) const {
    std::vector<std::string> lines(trips.size());
    for (std::size_t i = 0; i < trips.size(); ++i)
      lines[i].append(trips.id(i)).append(": ") += ids_of(network, trips.edges[i]);
    return lines;
  }

  ScratchFolder folder;
  Network network = grid_network(3, 100, {{"01-11", "11-12"}});
};

TEST_F(TripFiles, SplitsAtGapsUnknownEdgesAndForbiddenTurns) {
  const TripReader reader = read(
      "trip_id,edges\na,00-10 10-20 02-12 12-22\nb,00-10 10-20 nowhere 21-22\nc,00-10\nd,00-01 01-11 11-12 "
      "12-22\n");
  EXPECT_THAT(rows(reader.trips), ElementsAre("a: 00-10 10-20", "a: 02-12 12-22", "b: 00-10 10-20",
                                              "d: 00-01 01-11", "d: 11-12 12-22"));
  EXPECT_EQ(
      reader.counts.summary().dump(),
      R"({"bad_rows":0,"unknown_edges":1,"gaps":1,"forbidden_turns":1,"too_short":1,)"
      R"("copied_rows":0,"far_off_times":0,"bad_entry_times":0,"bad_durations":0,"from_other_maps":0})");
  EXPECT_THAT(reader.counts.examples[1], HasSubstr("line 3: edge \"nowhere\" is not in the network"));
}

TEST_F(TripFiles, ReadsFmmOutputLongTripsAndBareEnds) {
  EXPECT_THAT(rows(read("id;opath;cpath\n1;00-10,00-10;00-10,10-20\n2;;\n").trips),
              ElementsAre("1: 00-10 10-20"));
  std::string shuttle = "trip_id,edges\nlong,";
  for (int i = 0; i < 2500; ++i) shuttle += "00-10 10-00 ";
  EXPECT_EQ(read(shuttle).trips.edges[0].size(), 5000);
  TripOptions ends;
  ends.ends_only = true;
  EXPECT_THAT(rows(read("trip_id,edges\na,00-10 12-22\nb,00-10 10-20 20-21\n", ends).trips),
              ElementsAre("a: 00-10 12-22", "b: 00-10 20-21"));
}

TEST_F(TripFiles, RefusesTripsFromAnotherMap) {
  const Trips trips = read("trip_id,start_time,edges\n\"a,1\",1700000000.5,00-10 10-20\n").trips;
  write_trips(folder.path("same.csv"), network, trips, {{"score", std::vector{0.25}}});
  EXPECT_EQ(folder.read("same.csv"),
            "trip_id,start_time,edges,score,map\n\"a,1\",1700000000.5,00-10 10-20,0.25," +
                network.fingerprint() + "\n");
  EXPECT_EQ(read(folder.read("same.csv")).trips.size(), 1);
  network = grid_network(4);
  EXPECT_THAT([&] { read(folder.read("same.csv")); }, Refuses("another version of the map"));

  std::string unmarked = "trip_id,edges\n";
  for (int i = 0; i < 20; ++i) unmarked += "a,00-10 10-20 02-12 12-22\n";
  EXPECT_THAT([&] { read(unmarked); }, Refuses("another version of the map"));
}

TEST_F(TripFiles, WritesGeoJson) {
  write_trips(folder.path("out.geojson"), network,
              read("trip_id,edges\na,00-10 10-20\nb,00-01 01-02\n").trips);
  const Json features = Json::parse(folder.read("out.geojson"))["features"];
  EXPECT_EQ(features[1]["properties"]["edges"], "00-01 01-02");
  EXPECT_EQ(features[0]["geometry"]["coordinates"].size(), 3);
  EXPECT_NEAR(features[0]["geometry"]["coordinates"][2][0].get<double>(), metres(200, 0).lon, 1e-7);
}

}  // namespace
}  // namespace onward
