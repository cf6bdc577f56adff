#pragma once

#include <memory>
#include <optional>

#include "onward/nn/ops.h"
#include "onward/sessions/data/features.h"
#include "onward/sessions/model/settings.h"

namespace onward::sessions {

// What a network must know of its catalogue.
struct ItemShape {
  ItemShape(std::size_t item_count) : count(item_count) {}
  ItemShape(const Items& items);

  std::size_t count, tokens = 0, vector_width = 0;
  std::vector<std::uint8_t> backlog{};
  float handicap = 0;
};

// Which rows of weights make up some items' vectors, while those are apart.
struct ItemParts {
  std::vector<Index> own, tokens;             // The distinct rows that are looked up.
  Jagged<Index> own_of_item, tokens_of_item;  // Places in those.
  std::vector<float> weights, vectors;        // As in ItemFeatures.
  std::vector<Index> place_of_token;          // Room to work in.
};

// The one source of item vectors, for training, search and export. Nothing else reads its weights.
//
// An item's vector is its own row plus the rows of its features. Only training keeps them apart. Otherwise
// the table holds their sum, so a query costs what it would with no features.
class ItemEncoder {
 public:
  // Adds its weights to `parameters`, which must outlive it.
  ItemEncoder(const Settings& settings, ItemShape shape, Parameters& parameters);

  // `bound` is that of the network's other weights.
  void initialise(float bound, std::uint64_t seed);

  // Of all items. Each keeps its vector: its own row becomes whatever its features do not explain.
  void take_apart(ItemFeatures features, std::vector<float> dropout);
  void put_together();
  // Null unless they are apart.
  const ItemFeatures* features() const { return features_ ? &*features_ : nullptr; }
  // Adds all items' features to a table that holds their own rows alone, as a checkpoint's does.
  void add_features(const ItemFeatures& features) { add_features(table_->value, features); }
  // Makes the items' rows what they are before any training, or with no seed, zero.
  void reset_rows(std::span<const Index> items, std::optional<std::uint64_t> seed);
  // Gives the items the vectors of their features alone, which has a row for each.
  void set_vectors(std::span<const Index> items, const ItemFeatures& features);

  // A step of training gives a key, from which follow the own rows that it does without. So all ranks agree.
  void find_parts(std::span<const Index> items, std::optional<std::uint64_t> key, ItemParts& parts) const;
  // In training: once a step, and each item at most once. The parts must last as long as the gradients.
  Var encode(Tape& tape, std::span<const Index> items, const ItemParts& parts) const;
  // For queries.
  Var encode(Tape& tape, std::span<const Index> items) const;
  Var encode_all(Tape& tape) const;
  // A search of those vectors, by their dot product with a query, less any handicap. With `unit_length`, each
  // counts as if it had length 1.
  std::unique_ptr<RowIndex> index(bool unit_length) const;

  const ItemShape& shape() const { return shape_; }
  bool has_unit_vectors() const { return cosine_scale_ > 0; }
  bool owns(const Parameter& parameter) const {
    return &parameter == table_ || &parameter == tokens_ || &parameter == projection_;
  }
  // Differs between encoders that give other vectors.
  std::uint64_t fingerprint() const;

 private:
  Var scaled(Var rows) const { return has_unit_vectors() ? normalise(rows) : rows; }
  void add_tokens(Index item, ItemParts& parts) const;
  void add_features(Matrix rows, const ItemFeatures& features) const;

  const Backend* backend_;
  ItemShape shape_;
  const Parameter *table_, *tokens_ = nullptr, *projection_ = nullptr;
  float cosine_scale_, first_bound_ = 0;
  std::optional<ItemFeatures> features_;
  std::vector<float> dropout_;  // Of each item's own row.
};

}  // namespace onward::sessions
