#include "onward/sessions/model/item_encoder.h"

#include <algorithm>

#include "onward/base/hash.h"
#include "onward/sessions/data/catalogue.h"
#include "onward/sessions/model/item_index.h"

namespace onward::sessions {

ItemShape::ItemShape(const Items& items)
    : count(items.size()),
      tokens(items.tokens.size()),
      vector_width(items.vector_centre.size()),
      backlog(items.backlog),
      handicap(backlog_handicap(items)) {}

ItemEncoder::ItemEncoder(const Settings& settings, ItemShape shape, Parameters& parameters)
    : backend_(&parameters.backend()),
      shape_(std::move(shape)),
      table_(parameters.add("embedding", shape_.count, settings.dim)),
      cosine_scale_(static_cast<float>(settings.cosine_scale)) {
  if (shape_.tokens > 0) tokens_ = parameters.add("tokens", shape_.tokens, settings.dim);
  if (shape_.vector_width > 0) projection_ = parameters.add("projection", shape_.vector_width, settings.dim);
}

// Only the direction of a unit vector counts, so a shorter one learns faster at the same rate.
void ItemEncoder::initialise(float bound, std::uint64_t seed) {
  first_bound_ = has_unit_vectors() ? bound * 0.2f : bound;
  for (const Parameter* parameter : {table_, tokens_, projection_}) {
    if (parameter != nullptr) fill_uniform(*parameter, first_bound_, seed);
  }
}

void ItemEncoder::reset_rows(std::span<const Index> items, std::optional<std::uint64_t> seed) {
  table_->edit([&](const HostMatrix& rows) {
    for (const Index item : items) {
      Random random{seed.value_or(0), item};
      for (float& x : rows.row(item))
        x = seed ? static_cast<float>(random.uniform(-first_bound_, first_bound_)) : 0;
    }
  });
}

void ItemEncoder::add_features(Matrix rows, const ItemFeatures& features) const {
  Tape tape(*backend_);
  if (tokens_ != nullptr)
    backend_->sparse->gather({rows, true}, features.tokens, tape.constant(features.weights).value(),
                             tokens_->value);
  if (features.vectors.empty()) return;
  // The user's vectors may take more memory than the model, so they go to the device in parts.
  constexpr std::size_t kRowsAtOnce = 4096;
  const std::size_t width = shape_.vector_width;
  const OwnedMatrix room = backend_->matrix(kRowsAtOnce, width);
  for (std::size_t first = 0; first < rows.rows; first += kRowsAtOnce) {
    const Matrix some = room.slice(0, std::min(kRowsAtOnce, rows.rows - first));
    backend_->transfers->upload(some, std::span(features.vectors).subspan(first * width, some.size()));
    backend_->dense->multiply({rows.slice(first, some.rows), true}, some, projection_->value, {});
  }
}

void ItemEncoder::take_apart(ItemFeatures features, std::vector<float> dropout) {
  const auto negate = [&] {
    table_->edit(
        [](const HostMatrix& values) { std::ranges::transform(values, values.begin(), std::negate()); });
  };
  negate();
  add_features(features);
  negate();
  features_ = std::move(features);
  dropout_ = std::move(dropout);
}

void ItemEncoder::put_together() {
  if (features_) add_features(*features_);
  features_.reset();
  dropout_ = std::vector<float>();
}

void ItemEncoder::set_vectors(std::span<const Index> items, const ItemFeatures& features) {
  const OwnedMatrix sums = backend_->matrix(items.size(), table_->value.cols);
  add_features(sums, features);
  const HostMatrix vectors = backend_->transfers->download(sums);
  table_->edit([&](const HostMatrix& rows) {
    for (std::size_t i = 0; i < items.size(); ++i)
      std::ranges::copy(vectors.row(i), rows.row(items[i]).begin());
  });
}

void ItemEncoder::find_parts(std::span<const Index> items, std::optional<std::uint64_t> key,
                             ItemParts& parts) const {
  if (!features_) return;
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(parts.own, parts.tokens, parts.own_of_item, parts.tokens_of_item, parts.weights, parts.vectors);
  parts.place_of_token.assign(shape_.tokens, 0);
  const std::size_t width = features_->vectors.size() / shape_.count;
  for (const Index item : items) {
    if (!key || Random{*key, item}.uniform() >= dropout_[item]) {
      parts.own_of_item.values.push_back(parts.own.size());
      parts.own.push_back(item);
    }
    parts.own_of_item.end_row();
    add_tokens(item, parts);
    parts.vectors.append_range(std::span(features_->vectors).subspan(item * width, width));
  }
}

void ItemEncoder::add_tokens(Index item, ItemParts& parts) const {
  const Jagged<Index>& tokens = features_->tokens;
  for (std::size_t at = tokens.offsets[item]; at < tokens.offsets[item + 1]; ++at) {
    Index& place = parts.place_of_token[tokens.values[at]];  // From 1.
    if (place == 0) {
      parts.tokens.push_back(tokens.values[at]);
      place = parts.tokens.size();
    }
    parts.tokens_of_item.values.push_back(place - 1);
    parts.weights.push_back(features_->weights[at]);
  }
  parts.tokens_of_item.end_row();
}

Var ItemEncoder::encode(Tape& tape, std::span<const Index> items, const ItemParts& parts) const {
  if (!features_) return scaled(tape.lookup(table_, items));
  Var sums = gather(tape.lookup(table_, parts.own), parts.own_of_item);
  if (tokens_ != nullptr) {
    sums = add(
        sums, gather(tape.lookup(tokens_, parts.tokens), parts.tokens_of_item, tape.constant(parts.weights)));
  }
  if (!parts.vectors.empty())
    sums = add(sums, linear(tape.constant(parts.vectors, shape_.vector_width), {projection_}));
  return scaled(sums);
}

Var ItemEncoder::encode(Tape& tape, std::span<const Index> items) const {
  if (!features_) return scaled(tape.lookup(table_, items));
  ItemParts parts;
  find_parts(items, std::nullopt, parts);
  return encode(tape, items, parts);
}

// Plain vectors are the parameter itself, and no copy, which lets Adam take a softmax's gradient as factors.
Var ItemEncoder::encode_all(Tape& tape) const {
  Var sums = tape.use(table_);
  if (features_ && tokens_ != nullptr)
    sums = add(sums, gather(tape.use(tokens_), features_->tokens, tape.constant(features_->weights)));
  if (features_ && !features_->vectors.empty())
    sums = add(sums, linear(tape.constant(features_->vectors, shape_.vector_width), {projection_}));
  return scaled(sums);
}

// The search scales rows as it reads them, so a large table is not held twice once it is put together.
std::unique_ptr<RowIndex> ItemEncoder::index(bool unit_length) const {
  Matrix vectors = table_->value;
  OwnedMatrix sums;
  if (features_) {
    vectors = sums = backend_->matrix(vectors.rows, vectors.cols);
    backend_->elements->add(vectors, table_->value, {});
    add_features(vectors, *features_);
  }
  // Without a scale, a logit and a cosine have no common measure.
  const float handicap = has_unit_vectors() ? shape_.handicap / cosine_scale_ : 0;
  return std::make_unique<ItemIndex>(*backend_, vectors, std::move(sums.storage),
                                     unit_length || has_unit_vectors(), shape_.backlog, handicap);
}

std::uint64_t ItemEncoder::fingerprint() const {
  const std::uint64_t rows = hash_of(table_->read());
  if (!features_) return rows;
  return hash_of(std::array{rows, hash_of(features_->tokens.values), hash_of(features_->tokens.offsets),
                            hash_of(features_->weights), hash_of(features_->vectors)});
}

}  // namespace onward::sessions
