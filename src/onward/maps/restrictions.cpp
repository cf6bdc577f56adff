#include "onward/maps/restrictions.h"

#include <algorithm>
#include <map>
#include <set>

#include "onward/base/hash.h"
#include "onward/network/osm_ids.h"

namespace onward {
namespace {

using Route = std::vector<Index>;

// Real restrictions pass a handful of junctions.
constexpr std::size_t kLongestManoeuvre = 64;

bool holds(const std::vector<std::string>& ids, std::string_view id) {
  return std::ranges::find(ids, id) != ids.end();
}

Route extended(Route route, Index edge) {
  route.push_back(edge);
  return route;
}

// Finds the edges that a restriction speaks of.
class ManoeuvreFinder {
 public:
  explicit ManoeuvreFinder(const Network& network) : network_(network) {
    for (Index edge = 0; edge < network.edge_count(); ++edge) ways_.add(network.way_id(edge));
    group_into(edges_of_way_, ways_.size(), [&](const auto& put) {
      for (Index edge = 0; edge < network.edge_count(); ++edge) put(*ways_.find(network.way_id(edge)), edge);
    });
  }

  std::vector<Route> find(const Restriction& restriction) const {
    std::vector<Route> found;
    for (const std::string& id : restriction.from) {
      const auto way = ways_.find(id);
      if (!way) continue;
      for (const Index first : edges_of_way_[*way]) follow(restriction, first, found);
    }
    // Ways should end at the junction. If one runs through it, only a ban on U-turns is still unambiguous.
    const bool ambiguous = found.size() > restriction.from.size() * restriction.to.size();
    const bool onto_itself = restriction.via_ways.empty() && restriction.from == restriction.to;
    if (ambiguous || (restriction.no_u_turn && onto_itself)) {
      std::erase_if(found, [&](const Route& route) {
        return !restriction.no_u_turn || !network_.is_u_turn(route.front(), route.back());
      });
    }
    return found;
  }

 private:
  void follow(const Restriction& restriction, Index first, std::vector<Route>& found) const {
    const std::string_view junction = text_at(network_.data().node_ids, network_.to_node(first));
    if (restriction.via_ways.empty() && junction != restriction.via_node) return;
    std::set<std::string_view> passed;
    for (Route route{first}; route.size() < kLongestManoeuvre;) {
      const auto choices = network_.successors()[route.back()];
      if (passed.size() == restriction.via_ways.size()) {
        const std::size_t before = found.size();
        for (const Index next : choices) {
          if (holds(restriction.to, network_.way_id(next))) found.push_back(extended(route, next));
        }
        if (found.size() > before) return;
      }
      const auto via = std::ranges::find_if(choices, [&](Index next) {
        return holds(restriction.via_ways, network_.way_id(next)) && !network_.is_u_turn(route.back(), next);
      });
      if (via == choices.end()) return;
      route.push_back(*via);
      passed.insert(network_.way_id(*via));
    }
  }

  const Network& network_;
  Vocabulary ways_;
  Jagged<Index> edges_of_way_;
};

// Bans every way of straying from the manoeuvres once their first edge is driven.
void ban_all_but(const Network& network, const std::vector<Route>& allowed, std::set<Route>& banned) {
  for (const Route& manoeuvre : allowed) {
    for (Route driven{manoeuvre[0]}; driven.size() < manoeuvre.size();
         driven.push_back(manoeuvre[driven.size()])) {
      for (const Index next : network.successors()[driven.back()]) {
        const Route step = extended(driven, next);
        const auto begins_so = [&](const Route& route) {
          return std::ranges::mismatch(step, route).in1 == step.end();
        };
        if (std::ranges::none_of(allowed, begins_so)) banned.insert(step);
      }
    }
  }
}

// Of the last edge of `driven`, and named after them all.
Index append_copy(const Network& network, const Route& driven, Vocabulary& ids, NetworkData& data) {
  const Index edge = driven.back();
  std::uint64_t hash = 0;
  for (const Index step : driven) hash = hash_of(network.edge_ids()[step], hash);
  const Index copy = ids.add(osm_edge_id(network.way_id(edge), hash, ids));
  data.edge_ids.add_row(ids[copy]);
  data.from_nodes.push_back(network.from_node(edge));
  data.to_nodes.push_back(network.to_node(edge));
  data.shapes.add_row(network.shape(edge));
  data.repeat_road_of(edge);
  return copy;
}

// Makes the network an automaton that accepts no banned route. Each beginning of a banned route is a
// state, and so a copy of its last edge, and a turn leads to the state that remembers the most.
Network without_routes(const Network& network, const std::set<Route>& banned) {
  NetworkData data = network.data();
  Vocabulary ids = network.edge_ids();
  std::map<Route, Index> copies;
  std::multimap<Index, Index> copies_of_edge;
  for (const Route& route : banned) {
    for (auto end = route.begin() + 2; end < route.end(); ++end) {
      const auto [copy, added] = copies.try_emplace(Route(route.begin(), end));
      if (!added) continue;
      copy->second = append_copy(network, copy->first, ids, data);
      copies_of_edge.emplace(end[-1], copy->second);
    }
  }
  const auto state_after = [&](Route driven) {
    Index state = kNoEdge;
    for (; driven.size() > 1; driven.erase(driven.begin())) {
      if (banned.contains(driven)) return kNoEdge;
      if (state == kNoEdge && copies.contains(driven)) state = copies.at(driven);
    }
    return state == kNoEdge ? driven.back() : state;
  };
  const auto forbid_other_turns = [&](const Route& driven, Index state) {
    for (const Index next : network.successors()[driven.back()]) {
      const Index allowed = state_after(extended(driven, next));
      if (next != allowed) data.forbidden_turns.push_back({state, next});
      for (auto [copy, end] = copies_of_edge.equal_range(next); copy != end; ++copy) {
        if (copy->second != allowed) data.forbidden_turns.push_back({state, copy->second});
      }
    }
  };
  std::set<Index> affected;
  for (const Route& route : banned) affected.insert(route.front());
  for (const auto& [edge, copy] : copies_of_edge)
    affected.insert(network.predecessors()[edge].begin(), network.predecessors()[edge].end());
  for (const Index edge : affected) forbid_other_turns({edge}, edge);
  for (const auto& [driven, state] : copies) forbid_other_turns(driven, state);
  return Network(std::move(data));
}

}  // namespace

RestrictedNetwork restrict_turns(Network network, const std::vector<Restriction>& restrictions,
                                 const Vocabulary& barriers) {
  if (restrictions.empty() && barriers.size() == 0) return {std::move(network), 0};
  const ManoeuvreFinder finder(network);
  std::set<Route> banned;
  std::size_t applied = 0;
  for (const Restriction& restriction : restrictions) {
    const std::vector<Route> manoeuvres = finder.find(restriction);
    applied += manoeuvres.empty() ? 0 : 1;
    if (restriction.only) {
      ban_all_but(network, manoeuvres, banned);
    } else {
      banned.insert(manoeuvres.begin(), manoeuvres.end());
    }
  }
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    if (!barriers.find(text_at(network.data().node_ids, network.to_node(edge)))) continue;
    for (const Index next : network.successors()[edge]) {
      if (!network.is_u_turn(edge, next)) banned.insert({edge, next});
    }
  }
  return {without_routes(network, banned), applied};
}

}  // namespace onward
