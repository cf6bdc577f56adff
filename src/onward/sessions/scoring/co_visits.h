#pragma once

#include "onward/sessions/scoring/timeline.h"
#include "onward/store/model_file.h"

namespace onward::sessions {

// For each item, the few that sessions have most often had near it. Counts fade at the longest half-life.
class CoVisits {
 public:
  struct Neighbour {
    Index item;
    float together;  // Sessions that had both within a few clicks.
    float follows;   // How often it came straight after.
  };

  // The commonest first.
  std::span<const Neighbour> operator[](Index item) const {
    return item < rows_.size() ? rows_[item] : std::span<const Neighbour>();
  }

  // These counts, which are `days` old, with the timeline's first `sessions`, as of the day `now`. Only the
  // `wanted` items, which ascend, get neighbours. If ranks share the log, each calls this.
  CoVisits with(const Timeline& timeline, std::size_t sessions, std::span<const Index> wanted, double days,
                double now) const;

  void read(ModelReader& file, std::size_t item_count);
  void add_to(ModelWriter& file) const { file.add("co_visits", rows_); }

 private:
  Jagged<Neighbour> rows_;
};

}  // namespace onward::sessions
