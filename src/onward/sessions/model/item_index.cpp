#include "onward/sessions/model/item_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace onward::sessions {

ItemIndex::ItemIndex(const Backend& backend, Matrix vectors, Buffer storage, bool unit_rows,
                     std::span<const std::uint8_t> flags, float handicap)
    : backend_(backend), storage_(std::move(storage)), handicap_(handicap) {
  if (handicap == 0) {
    others_.index = backend.search->index(vectors, unit_rows);
    return;
  }
  for (Run* run : {&others_, &lowered_}) {
    const auto is_member = [&](std::uint8_t flag) { return (flag != 0) == (run == &lowered_); };
    const auto begin = std::find_if(flags.begin(), flags.end(), is_member),
               end = std::max(begin, std::find_if(flags.rbegin(), flags.rend(), is_member).base());
    run->first = begin - flags.begin();
    run->count = end - begin;
    if (!std::all_of(begin, end, is_member))
      std::transform(begin, end, std::back_inserter(run->members), is_member);
    if (run->count > 0) run->index = backend.search->index(vectors.slice(run->first, run->count), unit_rows);
  }
}

Jagged<Scored> ItemIndex::Run::top_k(Matrix queries, std::size_t k, RowFilter filter) const {
  Jagged<Scored> found;
  found.offsets.resize(queries.rows + 1);
  if (count == 0) return found;

  Jagged<Index> excluded;
  for (std::size_t query = 0; query < filter.excluded.rows(); ++query) {
    for (const Index row : filter.excluded[query]) {
      if (row >= first && row - first < count) excluded.values.push_back(row - first);
    }
    excluded.end_row();
  }
  std::span<const std::uint8_t> allowed =
      filter.allowed.empty() ? members : filter.allowed.subspan(first, count);
  std::vector<std::uint8_t> both;
  if (!filter.allowed.empty() && !members.empty()) {
    both.resize(count);
    std::ranges::transform(allowed, members, both.begin(), std::logical_and());
    allowed = both;
  }
  found = index->top_k(queries, k, {excluded, allowed});
  for (Scored& item : found.values) item.row += first;
  return found;
}

Jagged<Scored> ItemIndex::top_k(Matrix queries, std::size_t k, RowFilter filter) const {
  if (handicap_ == 0) return others_.index->top_k(queries, k, filter);
  const Jagged<Scored> others = others_.top_k(queries, k, filter);
  Jagged<Scored> lowered = lowered_.top_k(queries, k, filter), best;
  std::vector<Scored> both;
  const HostMatrix vectors = backend_.transfers->download(queries);
  for (std::size_t i = 0; i < queries.rows; ++i) {
    const std::span query = vectors.row(i);
    const float length = std::sqrt(std::inner_product(query.begin(), query.end(), query.begin(), 0.0f));
    for (Scored& item : lowered[i]) item.score -= handicap_ * length;
    both.assign_range(others[i]);
    both.append_range(lowered[i]);
    std::sort(both.begin(), both.end());
    best.add_row(std::span(both).first(std::min(k, both.size())));
  }
  return best;
}

}  // namespace onward::sessions
