#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <span>
#include <vector>

#include "onward/sessions/data/items.h"
#include "onward/sessions/data/session_view.h"
#include "onward/sessions/model/settings.h"

namespace onward::sessions {

// Some sessions as one sparse graph, with no padding. A node is a distinct item of one session.
struct Batch {
  // Clicks older or items more often clicked than this look alike.
  static constexpr Index kAges = 32, kVisits = 8;
  // The lengths of a pause that are told apart. An event's type and the pauses before and after it each
  // have their rows of one table.
  static constexpr Index kPauses = 16, kEventRows = Items::kMostEventTypes + 2 * kPauses;

  // The distinct items of the batch, sampled negatives first. A slot is a place in this list.
  std::vector<Index> items;
  std::vector<Index> negative_slots;

  std::vector<Index> node_slots;
  std::vector<Index> node_names;  // For dropout, which must treat a node alike on whichever rank it is.
  Jagged<Index> predecessors, successors;  // Of each node.

  Jagged<Index> clicks;  // For each session, the node of each click.
  std::vector<Index> click_sessions;
  std::vector<Index> click_ages;            // 0 for a session's last click.
  std::vector<Index> click_visits;          // How often the session clicked the item before.
  Jagged<Index> click_types, click_pauses;  // Rows of that table, for what is known of each click.

  std::vector<Index> last_nodes;

  // For each session, the slots that are scored one by one: its target and, with a repeat bonus, its own
  // items.
  Jagged<Index> candidates;
  Jagged<Index> candidate_clicks;  // For each candidate, its item's latest click, if any.
  std::vector<Index> targets;      // Places among each session's candidates.
  Jagged<Index> excluded;          // The candidates again, as keys of the softmax over all others.

  std::size_t whole_size = 0;  // With the sessions that other ranks hold of the same batch.

  std::size_t size() const { return last_nodes.size(); }
};

// Fills a Batch, reusing its memory from one to the next.
class BatchBuilder {
 public:
  // With no negatives, the softmax is over the whole catalogue. A rank that will add only its share of a
  // batch gives the size of the whole here, and each session's place in it to add().
  void start(std::span<const Index> negatives = {}, std::size_t whole_size = 0);
  // The session must not be empty.
  void add(const Settings& settings, SessionView session, std::optional<Index> target = std::nullopt,
           std::optional<Index> place = std::nullopt);

  const Batch& batch() const { return batch_; }

 private:
  struct Node {
    Index item, latest_click, visits;
  };

  Index slot_of(Index item);
  void add_clicks(SessionView session);
  void add_events(SessionView session);
  void add_edges(std::span<const Index> path);
  void add_candidate(Index slot, std::span<const Index> latest_click);

  Batch batch_;
  tsl::robin_map<Index, Index> slots_;
  // Of the session being added.
  std::vector<Node> nodes_;
  std::vector<std::pair<Index, Index>> edges_;
};

}  // namespace onward::sessions
