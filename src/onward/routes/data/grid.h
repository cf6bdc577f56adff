#pragma once

#include "onward/match/open_trips.h"

namespace onward::routes {

// Square cells that stand in for a map. Their network has a node for each cell that a trace crosses, and an
// edge for each move to such a cell among its eight neighbours.
struct Grid {
  double metres;
  double latitude;  // Where the cells are exactly square.

  bool is_valid() const { return metres >= 5 && metres <= 100'000 && std::abs(latitude) <= 85; }
};

Grid grid_for(const Traces& traces, double metres);
// It also has the cells of an `earlier` network on the same grid.
Network grid_network(const Grid& grid, const Traces& traces, const Network* earlier = nullptr);

// The traces as moves between cells. They are split where they leave the network's cells.
TripInput trips_on_grid(const Grid& grid, const Network& network, const TraceInput& input,
                        const TripOptions& options);

// Makes a grid of such cells for raw GPS, and returns its network and the trips on it.
std::pair<std::shared_ptr<const Network>, TripInput> open_on_grid(const table::Sources& sources,
                                                                  const TripOptions& options, double metres,
                                                                  std::optional<Grid>& grid);

}  // namespace onward::routes
