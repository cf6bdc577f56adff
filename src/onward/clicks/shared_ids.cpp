#include "onward/clicks/shared_ids.h"

#include <algorithm>

namespace onward::clicks {
namespace {

enum class Sharing : std::uint8_t { kOneUser, kLogin, kLikely, kCertain };

// A visitor who logs in and out again may have three ids within one visit. `users` is scratch space.
Sharing sharing_of(std::span<const Entry> entries, std::span<const Details> details,
                   const GroupingRules& rules, std::vector<Index>& users) {
  users.clear();
  std::size_t named = 0;
  bool after_silence = false, after_a_day = false;
  const Entry* previous = nullptr;
  for (const Entry& entry : entries) {
    const Index user = details[entry.arrival].user;
    if (user == kGuest) continue;
    if (previous == nullptr || user != users.back()) {
      users.push_back(user);
      after_silence |= previous != nullptr && rules.by_time && further_apart(*previous, entry, rules.gap);
      after_a_day |= previous != nullptr && further_apart(*previous, entry, table::kDay);
    }
    previous = &entry;
    ++named;
  }
  if (users.size() < 2) return Sharing::kOneUser;
  std::ranges::sort(users);
  const std::size_t different = std::unique(users.begin(), users.end()) - users.begin();
  if (different == named) return Sharing::kLogin;  // The column may hold the ids of events.
  const bool apart = after_silence || !rules.by_time;
  if (different > 3 || (different == 3 && apart) || after_a_day) return Sharing::kCertain;
  return after_silence ? Sharing::kLikely : Sharing::kLogin;
}

}  // namespace

std::vector<bool> find_shared_ids(const Jagged<Entry>& by_owner, std::span<const Details> details,
                                  const GroupingRules& rules) {
  std::vector<bool> shared(by_owner.size());
  if (details.empty()) return shared;
  std::vector<Sharing> sharing(by_owner.size());
  std::vector<Index> users;
  std::size_t in_shared_ids = 0;
  for (Index row = 0; row < by_owner.size(); ++row) {
    sharing[row] = sharing_of(by_owner[row], details, rules, users);
    in_shared_ids += sharing[row] >= Sharing::kLikely ? by_owner[row].size() : 0;
  }
  // Where most ids are shared, numbers restart for each user, and no change of user is a login.
  const Sharing enough = 2 * in_shared_ids > by_owner.values.size() ? Sharing::kLogin : Sharing::kCertain;
  for (Index row = 0; row < by_owner.size(); ++row) shared[row] = sharing[row] >= enough;
  return shared;
}

void assign_guests(Entries entries, std::span<Details> details, table::Time gap) {
  for_each_visit(entries, gap, [&](Entries visit) {
    Index only = kGuest;
    for (const Entry& entry : visit) {
      const Index user = details[entry.arrival].user;
      if (user != kGuest && only != kGuest && user != only) return;
      if (user != kGuest) only = user;
    }
    for (const Entry& entry : visit) details[entry.arrival].user = only;
  });
}

}  // namespace onward::clicks
