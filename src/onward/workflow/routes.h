#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "onward/base/file_kind.h"
#include "onward/maps/open_network.h"
#include "onward/routes/queries/tables.h"
#include "onward/routes/training/train.h"
#include "onward/trips/split_trips.h"
#include "onward/workflow/run.h"

namespace onward::workflow {

// A network, and the files that it came from.
struct Roads {
  std::shared_ptr<const Network> network;
  std::vector<std::string> files;

  // Refuses an output that cannot be written, or that would replace one of those files, one of these, or a
  // file of another kind.
  void check_output(const std::string& path, std::vector<std::string> inputs = {},
                    FileKind kind = FileKind::kAsWritten) const;
  void save(const std::string& folder) const;
  // Writes what traces have shown of the map as GeoJSON, and returns how much there is of each kind.
  Json save_corrections(const std::string& path) const;
};

// Roads that are open already, or the path of a map.
using RoadSource = std::variant<Roads, std::string>;

// Creates the folder, and refuses one that holds another edge table than Onward's.
void check_network_output(const std::string& folder);

Roads roads_of(LoadedNetwork loaded, std::vector<std::string> files, Monitor& monitor);
// The path is that of a map, or of a route model, which holds its own. `profile` is as for open_network().
Roads open_roads(const std::string& path, Monitor& monitor, std::string_view profile = "");

struct Matched {
  routes::RouteTable table;
  Json summary;
  std::vector<TripColumn> fixes{};  // A row for each, if that was asked for.
};
Matched match_gps(const Network& network, const table::Sources& sources, const TripOptions& options,
                  Monitor& monitor, bool with_fixes = false);

Json split_trips(const table::Sources& sources, const TripOptions& options, const TripSplitOptions& split,
                 const std::string& folder, Monitor& monitor);

TripInput read_trips(const routes::Model& model, const table::Sources& sources, const TripOptions& options,
                     Monitor& monitor);

// What trips are learned on: a map, a grid, or with neither the roads or cells of the previous model.
struct RouteBasis {
  std::optional<RoadSource> map{};
  std::string profile{};  // For reading the map. Empty for the previous model's, or the map's own.
  std::optional<double> grid_metres{};              // The width of square cells that stand in for a map.
  bool corrections = true;                          // Whether raw GPS may correct the map.
  std::shared_ptr<const routes::Model> previous{};  // To train further.
};

// A dataset, and where it came from.
struct PreparedRoutes {
  routes::Dataset dataset;
  std::vector<std::string> files;  // Which no output may replace.
  Json input;                      // What became of their rows.
  std::string time_zone{};         // As the options named it, or else the previous model.
};

// Reads the trips, matches any GPS, and corrects the map by it.
PreparedRoutes prepare_routes(const table::Sources& sources, TripOptions options, const RouteBasis& basis,
                              Monitor& monitor);
// Trains a model, and writes the files that the run names. `embeddings` is a table's path, or empty.
Fitted<routes::Trained> fit_routes(const PreparedRoutes& prepared, const std::string& embeddings,
                                   const TrainingRun& run, Monitor& monitor);
// Both, but a wrong output or setting is refused before the trips are read.
Fitted<routes::Trained> train_routes(const table::Sources& sources, const TripOptions& options,
                                     const RouteBasis& basis, const std::string& embeddings,
                                     const TrainingRun& run, Monitor& monitor);

// Beside the baselines, if there are training trips to fit them on.
Json evaluate_routes(const routes::Model& model, const table::Sources& tests, const table::Sources& training,
                     const TripOptions& options, const Report& report, Monitor& monitor);

}  // namespace onward::workflow
