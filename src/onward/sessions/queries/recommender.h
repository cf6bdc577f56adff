#pragma once

#include <memory>
#include <string>
#include <vector>

#include "onward/base/lazy.h"
#include "onward/sessions/data/events.h"
#include "onward/sessions/model/model.h"
#include "onward/sessions/queries/filter.h"

namespace onward::sessions {

struct Query {
  std::size_t k = 20;
  bool exclude_seen = false;
  ItemFilter filter{};
};

struct Recommendation {
  std::vector<Scored> items;         // Best first. Scored::row is the item.
  std::vector<std::string> unknown;  // The ids that were skipped.
  bool fallback = false;             // No id was known, so these are the popular items.
  Unmatched unmatched{};
};

// Answers questions of a model, which must outlive it unchanged. Threads may share one.
class Recommender {
 public:
  // On a CPU, rank() is fastest with about this many sessions at a time.
  static constexpr std::size_t kBatch = 64;

  explicit Recommender(const Model& model);

  Recommendation recommend(std::span<const std::string> ids, const Query& query) const;
  Recommendation recommend_after(const Session& session, const Query& query) const;
  // The best items for each session. An empty one gets the popular items. `unwanted` has no rows, or one for
  // each session with items that it must not get.
  Jagged<Scored> rank(std::span<const SessionView> sessions, const Query& query, Pattern unwanted = {}) const;
  // The items whose vectors point most nearly the same way, scored by the cosine.
  Recommendation similar(const std::string& id, const Query& query) const;
  // As ItemSearch::find().
  Json search(const std::string& text, std::size_t k) const;

  ItemFilter filter(const FilterLists& lists) const;

  std::size_t batch_size() const { return kBatch * model_.network.parameters().backend().batch_factor; }
  const Model& model() const { return model_; }
  const Items& items() const { return model_.items; }
  Json to_json(const Recommendation& recommendation) const;

 private:
  Jagged<Scored> rank_known(std::span<const SessionView> sessions, std::size_t k, RowFilter filter) const;
  void add_popular(Jagged<Scored>& rankings, const Query& query, std::span<const Index> unwanted) const;
  const RowIndex& index(bool unit_rows) const;

  const Model& model_;
  // Each is built when first needed, to keep a single query from the command line quick.
  Lazy<std::unique_ptr<RowIndex>> indexes_[2];
  Lazy<std::vector<Scored>> popular_;
  Lazy<Categories> categories_;
  Lazy<ItemSearch> search_;
};

}  // namespace onward::sessions
