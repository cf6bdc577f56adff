#include "onward/routes/data/grid.h"

#include <algorithm>
#include <set>

#include "onward/base/error.h"
#include "onward/network/builder.h"

namespace onward::routes {
namespace {

// Between fixes further apart than this, a straight line says nothing of the way taken.
constexpr double kLongestGapMetres = 3000;
constexpr std::size_t kMostCells = 2'000'000;

// Counted from longitude -180 and the south pole, so that no id has a sign.
struct Cell {
  long x, y;
  bool operator==(const Cell&) const = default;
  bool operator<(const Cell& other) const { return x != other.x ? x < other.x : y < other.y; }
};

LonLat degrees_per_cell(const Grid& grid) {
  const double lat = grid.metres / kMetresPerDegree;
  return {lat / std::cos(grid.latitude * kRadiansPerDegree), lat};
}

Cell cell_of(LonLat place, LonLat size) {
  return {std::lround((place.lon + 180) / size.lon), std::lround((place.lat + 90) / size.lat)};
}

std::string cell_id(Cell cell) { return fmt::format("c{}_{}", cell.x, cell.y); }
std::string move_id(Cell from, Cell to) { return cell_id(from) + "-" + cell_id(to); }

bool are_neighbours(Cell a, Cell b) { return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)) == 1; }

struct Visit {
  Cell cell;
  double time;  // When the trace came into the cell.
};

// The cells along a trace. Each is a neighbour of the one before, except after a gap.
std::vector<Visit> visits_of(const Grid& grid, std::span<const Fix> trace) {
  const LonLat size = degrees_per_cell(grid);
  std::vector<Visit> visits;
  double last_time = kNoTime;
  for (const Fix& fix : trace) {
    const Cell to = cell_of(fix.place, size);
    if (visits.empty()) visits.push_back({to, fix.time});
    const Cell from = visits.back().cell;
    long moves = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
    if (moves * grid.metres > std::max(kLongestGapMetres, 3 * grid.metres)) moves = 1;
    for (long i = 1; i <= moves; ++i) {
      const double share = static_cast<double>(i) / moves;
      visits.push_back(
          {{from.x + std::lround(share * (to.x - from.x)), from.y + std::lround(share * (to.y - from.y))},
           last_time + share * (fix.time - last_time)});
    }
    last_time = fix.time;
  }
  return visits;
}

}  // namespace

Grid grid_for(const Traces& traces, double metres) {
  if (!Grid{metres, 0}.is_valid())
    throw InputError("a grid cell must be from 5 to 100000 metres, not {}", metres);
  if (traces.fixes.values.empty()) throw InputError("a grid is made from raw GPS, and there is no fix");
  double sum = 0;
  for (const Fix& fix : traces.fixes.values) sum += fix.place.lat;
  // Whole degrees, so that more data from the same city gives the same cells.
  return {metres, std::clamp(std::round(sum / traces.fixes.values.size()), -85.0, 85.0)};
}

Network grid_network(const Grid& grid, const Traces& traces, const Network* earlier) {
  const LonLat size = degrees_per_cell(grid);
  std::set<Cell> cells;
  for (Index edge = 0; earlier != nullptr && edge < earlier->data().shapes.size(); ++edge)
    cells.insert(cell_of(earlier->start(edge), size));
  for (std::size_t row = 0; row < traces.size(); ++row) {
    for (const Visit& visit : visits_of(grid, traces.fixes[row])) cells.insert(visit.cell);
    if (cells.size() > kMostCells)
      throw InputError("the traces cross more than {} cells of {} m; choose larger cells", kMostCells,
                       grid.metres);
  }
  NetworkBuilder builder;
  for (const Cell cell : cells)
    builder.place_node(cell_id(cell), {cell.x * size.lon - 180, cell.y * size.lat - 90});
  for (const Cell from : cells) {
    for (long i = 0; i < 9; ++i) {
      const Cell to{from.x + i / 3 - 1, from.y + i % 3 - 1};
      if (to != from && cells.contains(to)) builder.add_edge({move_id(from, to), cell_id(from), cell_id(to)});
    }
  }
  if (builder.edge_count() == 0)
    throw InputError("no trace leaves its cell of {} m; choose smaller cells", grid.metres);
  return std::move(builder).build();
}

TripInput trips_on_grid(const Grid& grid, const Network& network, const TraceInput& input,
                        const TripOptions& options) {
  TripReader reader(network, options);
  for (std::size_t row = 0; row < input.traces.size(); ++row) {
    const std::vector<Visit> visits = visits_of(grid, input.traces.fixes[row]);
    std::vector<Index> moves;
    std::vector<double> times;
    for (std::size_t i = 1; i < visits.size(); ++i) {
      const Cell from = visits[i - 1].cell, to = visits[i].cell;
      if (!are_neighbours(from, to)) continue;
      moves.push_back(network.edge_ids().find(move_id(from, to)).value_or(kNoEdge));
      times.push_back(visits[i - 1].time);
    }
    reader.add(input.traces.id(row), moves, times.empty() ? kNoTime : times.front(),
               input.traces.vehicle(row), entry_times_of(times));
  }
  if (reader.trips.size() == 0)
    throw InputError(
        "no trace crosses three of the model's cells of {} m in a row; check the area, or choose smaller "
        "cells",
        grid.metres);
  return {std::move(reader.trips), std::move(reader.counts), input.counts};
}

std::pair<std::shared_ptr<const Network>, TripInput> open_on_grid(const table::Sources& sources,
                                                                  const TripOptions& options, double metres,
                                                                  std::optional<Grid>& grid) {
  const TraceInput gps = read_traces(sources, options);
  grid = grid_for(gps.traces, metres);
  const auto network = std::make_shared<const Network>(grid_network(*grid, gps.traces));
  return {network, trips_on_grid(*grid, *network, gps, options)};
}

}  // namespace onward::routes
