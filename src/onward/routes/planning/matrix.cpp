#include "onward/routes/planning/matrix.h"

#include "onward/base/interrupt.h"
#include "onward/base/jobs.h"
#include "onward/routes/planning/usual_ways.h"

namespace onward::routes {
namespace {

class MatrixFiller {
 public:
  MatrixFiller(const Model& model, std::span<const Place> from, std::span<const Place> to, double depart,
               const PlanOptions& options)
      : model_(model),
        from_(from),
        to_(to),
        depart_(depart),
        basis_(options.basis()),
        closures_(options.all_closures(*model.network)) {
    matrix.from = likeliest(from, Role::kStart);
    matrix.to = likeliest(to, Role::kEnd);
    matrix.seconds = matrix.metres = std::vector<float>(from.size() * to.size(), NAN);
  }

  // Tries the cells that are still empty.
  void fill(double slack) {
    std::vector<Candidates> starts(from_.size());
    parallel_tasks(from_.size(), [&](std::size_t row) {
      for (std::size_t column = 0; column < to_.size() && starts[row].empty(); ++column) {
        if (is_open(row, column))
          starts[row] = candidates_for(model_, from_[row], Role::kStart, slack, closures_);
      }
    });
    share_out(to_.size(), [&](Jobs& jobs) {
      UsualWays ways(model_, kHabit, closures_);
      while (const auto column = jobs.next()) fill_column(*column, slack, starts, ways);
    });
  }

  TravelMatrix matrix;

 private:
  std::vector<Snap> likeliest(std::span<const Place> places, Role role) const {
    std::vector<Snap> snaps(places.size());
    parallel_tasks(places.size(), [&](std::size_t i) {
      const Candidates candidates = candidates_for(model_, places[i], role, kSlacks.front(), closures_);
      if (!candidates.empty()) snaps[i] = candidates.front().snap;
    });
    return snaps;
  }

  std::size_t cell(std::size_t row, std::size_t column) const { return row * to_.size() + column; }
  bool is_open(std::size_t row, std::size_t column) const {
    return matrix.from[row].edge != kNoEdge && matrix.to[column].edge != kNoEdge &&
           std::isnan(matrix.metres[cell(row, column)]);
  }

  void fill_column(std::size_t column, double slack, const std::vector<Candidates>& starts, UsualWays& ways) {
    InterruptCheck::poll();
    std::vector<Index> rows, origins;
    for (Index row = 0; row < from_.size(); ++row) {
      if (!is_open(row, column)) continue;
      if (is_same(from_[row], to_[column])) {
        matrix.seconds[cell(row, column)] = matrix.metres[cell(row, column)] = 0;
        continue;
      }
      rows.push_back(row);
      for (const Candidate& start : starts[row]) origins.push_back(start.snap.edge);
    }
    if (rows.empty()) return;
    const Candidates ends = candidates_for(model_, to_[column], Role::kEnd, slack, closures_);
    ways.aim(ends, origins);

    Jagged<Index> paths;
    std::vector<timing::Leg> legs;
    std::vector<std::size_t> cells;
    for (const Index row : rows) {
      const UsualWays::Way way = ways.best_from(starts[row], paths.values);
      if (!way.exists()) continue;
      paths.end_row();
      legs.push_back({{}, starts[row][way.start].snap.offset, ends[way.end].snap.offset, depart_});
      cells.push_back(cell(row, column));
    }
    for (std::size_t i = 0; i < legs.size(); ++i) {
      legs[i].edges = paths[i];
      if (paths[i].size() == 1) legs[i].to_offset = std::max(legs[i].to_offset, legs[i].from_offset);
    }
    const std::vector<Duration> durations = model_.times.of(legs, basis_);
    for (std::size_t i = 0; i < legs.size(); ++i) {
      const float metres = matrix.metres[cells[i]] = timing::metres_of(*model_.network, legs[i]);
      matrix.seconds[cells[i]] = metres > 0 ? durations[i].median : 0;
    }
  }

  const Model& model_;
  std::span<const Place> from_, to_;
  double depart_;
  timing::Basis basis_;
  Closures closures_;
};

}  // namespace

TravelMatrix travel_matrix(const Model& model, std::span<const Place> from, std::span<const Place> to,
                           double depart, const PlanOptions& options) {
  MatrixFiller filler(model, from, to, depart, options);
  for (const double slack : kSlacks) filler.fill(slack);
  return std::move(filler.matrix);
}

}  // namespace onward::routes
