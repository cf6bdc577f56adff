#pragma once

#include "onward/routes/planning/candidates.h"

namespace onward::routes {

// The cheapest ways from roads near some places to those near another, the cost of both ends included. So the
// route that results has its say in which road a place means. Each thread needs its own.
class UsualWays {
 public:
  struct Way {
    Index start = 0, end = 0;     // Among the candidates.
    Index second_edge = kNoEdge;  // None if it stays on its first.
    float cost = kUnreached;

    bool exists() const { return cost != kUnreached; }
  };

  // The arguments must outlive this.
  UsualWays(const Model& model, Metric metric, const Closures& closures);
  // With other costs of turns, in the units of kLength.
  UsualWays(const Model& model, std::span<const float> costs, const Closures& closures);

  // `ends` must last until the next aim(). The origins are the edges of the starts that will be asked about.
  void aim(const Candidates& ends, Route origins);
  // It is quickest with the cheapest starts first. Their edges are appended to `edges`, if there is a way.
  Way best_from(std::span<const Candidate> starts, std::vector<Index>& edges);

 private:
  // Only if both places lie on it.
  Way along_one_edge(std::span<const Candidate> starts) const;
  Way cheapest_from(std::span<const Candidate> starts);
  Way way_from(const Candidate& start, float limit);
  float cost_along(const Candidate& start, const Candidate& end) const;
  Index end_on(Index edge) const;
  float rest_of(const Snap& snap) const { return per_metre_ * (network_.length(snap.edge) - snap.offset); }

  const Network& network_;
  const Closures& closures_;
  std::span<const float> costs_;
  float per_metre_;
  BackwardDijkstra remaining_;
  const Candidates* ends_ = nullptr;
  float end_reach_ = 0;
  float least_ = 0;  // Taken off the costs of ending, so that they are from zero up.
};

std::vector<Index> edges_of(const Candidates& candidates);

}  // namespace onward::routes
