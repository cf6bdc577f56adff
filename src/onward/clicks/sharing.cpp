#include "onward/clicks/sharing.h"

#include <array>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/clicks/grouping.h"

namespace onward::clicks {

void check_same_files(const Log& log, const Texts& ids) {
  const std::array parts{hash_of(ids.values), hash_of(ids.offsets), log.reading.bad_rows.rows};
  if (!log.share.ranks->all_have(hash_of(parts)))
    throw InputError("the ranks have read different logs; give each the same files, in the same order");
}

// Each rank's sessions are in order already. So they are merged with one other rank's at a time.
void place_sessions(Log& log) {
  const Ranks& ranks = *log.share.ranks;
  const bool cut_from_users = log.reading.has("user");
  const auto key = [&](const std::vector<table::Time>& ends, const Texts& names, std::size_t session) {
    const std::string_view name = text_at(names, session);
    return std::pair(ends[session], owner_order(cut_from_users ? name.substr(0, name.rfind('#')) : name));
  };

  std::vector<std::size_t>& places = log.share.places;
  places.resize(log.sessions.size());
  for (std::size_t rank = 0; rank < ranks.count(); ++rank) {
    const std::vector<table::Time> ends = ranks.copy_from(rank, log.ends);
    Texts names;
    names.values = ranks.copy_from(rank, log.names.values);
    names.offsets = ranks.copy_from(rank, log.names.offsets);
    for (std::size_t own = 0, before = 0; own < places.size(); ++own) {
      while (before < ends.size() && key(ends, names, before) < key(log.ends, log.names, own)) ++before;
      places[own] += before;
    }
  }
  log.ends = std::vector<table::Time>();

  Reading& reading = log.reading;
  reading.sessions_elsewhere = ranks.total(log.sessions.size()) - log.sessions.size();
  reading.clicks_elsewhere = ranks.total(log.sessions.values.size()) - log.sessions.values.size();
  for (std::size_t* count : {&reading.users, &reading.rare_clicks, &reading.emptied_sessions})
    *count = ranks.total(*count);
}

std::vector<Index> items_by_first_click(const Log& log, std::size_t item_count) {
  std::vector<std::size_t> starts(log.sessions.size());
  for (std::size_t session = 0; session < starts.size(); ++session)
    starts[session] = log.sessions[session].size();
  const std::size_t never = log.share.sum_before(starts);

  std::vector<std::size_t> first_clicks(item_count, never);
  for (std::size_t session = 0; session < starts.size(); ++session) {
    std::size_t click = starts[session];
    for (const Index item : log.sessions[session]) first_clicks[item] = std::min(first_clicks[item], click++);
  }
  log.share.ranks->least(first_clicks);

  std::vector<Index> items;
  for (Index item = 0; item < item_count; ++item) {
    if (first_clicks[item] != never) items.push_back(item);
  }
  std::ranges::sort(items, {}, [&](Index item) { return first_clicks[item]; });
  return items;
}

}  // namespace onward::clicks
