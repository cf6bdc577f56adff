#include "onward/sessions/scoring/network_pass.h"

#include <algorithm>

namespace onward::sessions {
namespace {

void add_sorted(Jagged<Index>& lists, std::span<const Index> some, std::span<const Index> more = {}) {
  std::vector<Index>& values = lists.values;
  values.append_range(some);
  values.append_range(more);
  const auto begin = values.begin() + lists.offsets.back();
  std::sort(begin, values.end());
  values.erase(std::unique(begin, values.end()), values.end());
  lists.end_row();
}

}  // namespace

NetworkPass::NetworkPass(const SrGnn& network, const RowIndex& index, std::span<const SessionView> sessions,
                         RowFilter filter)
    : network_(network), index_(index), sessions_(sessions), flags_(filter.allowed) {
  thread_local BatchBuilder builder;
  builder.start();
  for (const SessionView session : sessions) builder.add(network.settings(), session);
  const Batch& batch = builder.batch();
  const SrGnn::Output output = network.forward(Tape::for_queries(network.parameters().backend()), batch);
  vectors_ = output.sessions;

  const float* score = output.candidate_scores.read().data();
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    add_sorted(unwanted_, filter.excluded.rows() > 0 ? filter.excluded[i] : std::span<const Index>());
    add_sorted(left_out_, unwanted_[i], batch.excluded[i]);
    for (const Index slot : batch.candidates[i]) {
      const Scored repeat{batch.items[slot], *score++};
      if (allows(i, repeat.row)) repeats_.values.push_back(repeat);
    }
    repeats_.end_row();
    std::sort(repeats_[i].begin(), repeats_[i].end());
  }
}

bool NetworkPass::allows(std::size_t session, Index item) const {
  return (flags_.empty() || flags_[item] != 0) && !std::ranges::binary_search(unwanted_[session], item);
}

Jagged<Scored> NetworkPass::others(std::size_t k) const {
  return index_.top_k(vectors_.value(), k, {left_out_, flags_});
}

Jagged<Scored> NetworkPass::best(std::size_t k) const {
  const Jagged<Scored> found = others(k);
  Jagged<Scored> ranked;
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::merge(repeats_[i].begin(), repeats_[i].end(), found[i].begin(), found[i].end(),
               std::back_inserter(ranked.values));
    ranked.values.resize(ranked.offsets.back() + std::min(k, repeats_[i].size() + found[i].size()));
    ranked.end_row();
  }
  return ranked;
}

void NetworkPass::fill_in(Jagged<Scored>& lists) const {
  std::vector<Index> items;
  Jagged<Index> places;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const Scored& item : lists[i]) {
      if (item.score != kNoLogit) continue;
      places.values.push_back(items.size());
      items.push_back(item.row);
    }
    places.end_row();
  }
  if (items.empty()) return;
  const float* logit =
      dots(vectors_, network_.item_encoder().encode(vectors_.tape(), items), places).read().data();
  for (Scored& item : lists.values) {
    if (item.score == kNoLogit) item.score = *logit++;
  }
}

}  // namespace onward::sessions
