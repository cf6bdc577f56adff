#pragma once

#include <vector>

#include "onward/network/network.h"

namespace onward::routes {

// Which row of a model's tables belongs to an edge or a turn. Usually each has its own. But where trips cover
// little of a map, only the edges that training meets get one, and all others share a first row of zeros.
// Then a model's size, and the time to train and load it, follow the trips and not the map.
class TableRows {
 public:
  // `known` is ascending, or empty to give every edge a row. The network must outlive this.
  TableRows(const Network& network, std::vector<Index> known);

  const std::vector<Index>& known() const { return known_; }
  bool shares_first_row() const { return !known_.empty(); }

  std::size_t edge_rows() const { return shares_first_row() ? known_.size() + 1 : network_->edge_count(); }
  std::size_t turn_rows() const { return shares_first_row() ? first_turns_.back() : network_->turn_count(); }

  Index of_edge(Index edge) const { return shares_first_row() ? row_of_edge_[edge] : edge; }
  // Of the turn onto the edge's successor at this place.
  Index of_turn(Index edge, Index place) const {
    if (!shares_first_row()) return network_->successors().offsets[edge] + place;
    return row_of_edge_[edge] == 0 ? 0 : first_turns_[row_of_edge_[edge] - 1] + place;
  }

 private:
  const Network* network_;
  std::vector<Index> known_, row_of_edge_, first_turns_{1};
};

// The edges that trips drove and those that they could have turned onto, or none if that is most of the map.
std::vector<Index> edges_worth_a_row(const Network& network, std::span<const std::uint32_t> turn_counts);

}  // namespace onward::routes
