#include "onward/sessions/training/trials.h"

#include <algorithm>
#include <numeric>

#include "onward/base/parallel.h"
#include "onward/base/random.h"
#include "onward/sessions/scoring/shortlist.h"

namespace onward::sessions {
namespace {

constexpr std::size_t kMostSpells = 8, kRandomItems = 8, kPrefixesAtOnce = 32;

Unseen of_all_ranks(const Unseen& own, const Ranks& ranks) {
  clicks::Events joined;
  const auto join = [&](auto& all, const auto& mine) {
    Jagged<typename std::decay_t<decltype(all)>::value_type> rows;
    ranks.gather(mine, rows);
    all = std::move(rows.values);
  };
  join(joined.values, own.sessions.values);
  join(joined.times, own.sessions.times);
  join(joined.types, own.sessions.types);
  std::vector<std::size_t> own_lengths(own.places.size()), lengths, places, order;
  for (std::size_t i = 0; i < own_lengths.size(); ++i) own_lengths[i] = own.sessions[i].size();
  join(lengths, own_lengths);
  join(places, own.places);
  for (const std::size_t length : lengths) {
    order.push_back(order.size());
    joined.offsets.push_back(joined.offsets.back() + length);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return places[i]; });
  Unseen all;
  for (const std::size_t i : order) {
    add_session(all.sessions, joined, i);
    all.places.push_back(places[i]);
  }
  return all;
}

// A model is commonly trained each night, so its counts are up to a day old. The sessions are cut into spells
// of whole days, counted back from the newest. Returns where each starts, and the end.
std::vector<std::size_t> spells_of(const clicks::Events& sessions) {
  if (sessions.times.empty()) return {0, sessions.size()};
  const auto end_of = [&](std::size_t i) {
    return Timeline::day_of(SessionView(sessions, i).times().back());
  };
  const double last = end_of(sessions.size() - 1),
               days = std::max(1.0, std::ceil((last - end_of(0)) / kMostSpells));
  const auto spell_of = [&](std::size_t i) { return std::floor((last - end_of(i)) / days); };
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 1; i < sessions.size(); ++i) {
    if (spell_of(i) < spell_of(starts.back())) starts.push_back(i);
  }
  starts.push_back(sessions.size());
  return starts;
}

std::vector<Index> distinct(std::span<const Index> items) {
  std::vector<Index> sorted(items.begin(), items.end());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

// Some sessions, and the counts before them. Items that were unclicked then are left out: of those, only the
// ones that went on to be clicked are known to have been on offer.
class Spell {
 public:
  Spell(const Items& items, const Counter& counter, const Unseen& unseen, std::size_t begin, std::size_t end)
      : items_(items), first_place_(unseen.places[begin]) {
    clicks::Events all;
    for (std::size_t i = begin; i < end; ++i) add_session(all, unseen.sessions, i);
    counts_ = counter.before(first_place_, distinct(all.values));
    flags_.resize(items.size());
    for (const Index item : counts_.trends.popular()) flags_[item] = 1;
    sessions_ = all.select([&](std::size_t event) { return flags_[all.values[event]] != 0; });
    for (Index session = 0; session < sessions_.size(); ++session) {
      const SessionView view(sessions_, session);
      for (Index length = 1; length < view.size(); ++length) {
        // A long session may have begun before others ended, and must not know of those.
        if (view.times().empty() || Timeline::day_of(view.times()[length]) >= counts_.trends.clock().now)
          prefixes_.push_back({session, length});
      }
    }
  }

  void add_trials(const SrGnn& network, const RowIndex& index, std::vector<ScorerTrial>& trials) const {
    const std::size_t first = trials.size();
    trials.resize(first + prefixes_.size());
    parallel_batches(
        prefixes_.size(), kPrefixesAtOnce * network.parameters().backend().batch_factor, [&](Part part) {
          std::vector<SessionView> sessions;
          for (const Prefix prefix : std::span(prefixes_).subspan(part.begin, part.size()))
            sessions.push_back(SessionView(sessions_, prefix.session).first(prefix.length));
          const NetworkPass pass(network, index, sessions, {{}, flags_});
          const Shortlists lists(pass, counts_, Shortlists::kLeastDepth);
          Random random{network.settings().seed, first_place_, part.index};
          Jagged<Scored> candidates;
          for (std::size_t i = 0; i < part.size(); ++i)
            add_candidates(candidates, lists.items[i], target(part.begin + i), random);
          pass.fill_in(candidates);
          for (std::size_t i = 0; i < part.size(); ++i) {
            ScorerTrial& trial = trials[first + part.begin + i];
            Evidence(items_, counts_, random.bits()).describe(sessions[i], candidates[i], trial.clues);
            complete(trial, candidates[i], lists.items[i].size(), part.begin + i);
          }
        });
  }

 private:
  struct Prefix {
    Index session, length;
  };

  Index target(std::size_t prefix) const {
    return sessions_[prefixes_[prefix].session][prefixes_[prefix].length];
  }

  // A target that the shortlist lacks takes the place of one of the random items.
  void add_candidates(Jagged<Scored>& candidates, std::span<const Scored> listed, Index target,
                      Random& random) const {
    const std::span<const Index> clicked = counts_.trends.popular();
    std::vector<Scored>& all = candidates.values;
    const std::size_t first = all.size(), wanted = std::min(listed.size() + kRandomItems, clicked.size());
    all.append_range(listed);
    const auto add = [&](Index item) {
      if (!std::ranges::contains(std::span(all).subspan(first), item, &Scored::row))
        all.push_back({item, NetworkPass::kNoLogit});
    };
    add(target);
    while (all.size() - first < wanted) add(clicked[random.below(clicked.size())]);
    candidates.end_row();
  }

  void complete(ScorerTrial& trial, std::span<const Scored> candidates, std::size_t listed,
                std::size_t prefix) const {
    const double unlisted = counts_.trends.clicked_count() - listed, drawn = candidates.size() - listed;
    trial.logits.resize(candidates.size());
    for (std::size_t i = 0; i < candidates.size(); ++i)
      trial.logits[i] =
          candidates[i].score + (i < listed ? 0 : static_cast<float>(std::log(unlisted / drawn)));
    trial.listed = listed;
    trial.chosen = std::ranges::find(candidates, target(prefix), &Scored::row) - candidates.begin();
    trial.session = first_place_ + prefixes_[prefix].session;
  }

  const Items& items_;
  std::size_t first_place_;
  Counts counts_;
  std::vector<std::uint8_t> flags_;
  clicks::Events sessions_;
  std::vector<Prefix> prefixes_;
};

}  // namespace

std::vector<ScorerTrial> next_click_trials(const SrGnn& network, const Items& items, const Counter& counter,
                                           const Unseen& unseen) {
  const Unseen all = of_all_ranks(unseen, counter.timeline().ranks());
  std::vector<ScorerTrial> trials;
  if (all.sessions.empty()) return trials;
  const std::unique_ptr<RowIndex> index = network.item_encoder().index(false);
  const std::vector<std::size_t> starts = spells_of(all.sessions);
  for (std::size_t i = 0; i + 1 < starts.size(); ++i)
    Spell(items, counter, all, starts[i], starts[i + 1]).add_trials(network, *index, trials);
  return trials;
}

}  // namespace onward::sessions
