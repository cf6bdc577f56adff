#include "onward/sessions/model/item_encoder.h"

#include <algorithm>

#include "onward/base/hash.h"
#include "onward/sessions/data/catalogue.h"
#include "onward/sessions/model/item_index.h"

namespace onward::sessions {
namespace {

// What the ops of one pass point to. It stays until the thread's next pass.
struct Lists {
  std::vector<Index> kept, tokens;             // The distinct rows that are looked up.
  Jagged<Index> kept_of_item, tokens_of_item;  // Places in those.
  std::vector<Index> place_of_token;           // From 1, and all 0 between passes.
  std::vector<float> weights;
};
thread_local Lists lists;

}  // namespace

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

Var ItemEncoder::encode(Tape& tape, std::span<const Index> items) const {
  if (!features_) return scaled(tape.lookup(table_, items));
  Var sums = own_rows(tape, items);
  if (tokens_ != nullptr) sums = add(sums, token_sums(tape, items));
  if (!features_->vectors.empty()) sums = add(sums, projected_vectors(tape, items));
  return scaled(sums);
}

// Whether a row is dropped follows from the step and the item, so all ranks agree on it.
Var ItemEncoder::own_rows(Tape& tape, std::span<const Index> items) const {
  if (!tape.training()) return tape.lookup(table_, items);
  const std::uint64_t step = tape.random_bits();
  lists.kept.clear();
  lists.kept_of_item.clear();
  for (const Index item : items) {
    if (Random{step, item}.uniform() >= dropout_[item]) {
      lists.kept_of_item.values.push_back(lists.kept.size());
      lists.kept.push_back(item);
    }
    lists.kept_of_item.end_row();
  }
  return gather(tape.lookup(table_, lists.kept), lists.kept_of_item);
}

Var ItemEncoder::token_sums(Tape& tape, std::span<const Index> items) const {
  lists.tokens.clear();
  lists.tokens_of_item.clear();
  lists.weights.clear();
  lists.place_of_token.resize(shape_.tokens);
  const Jagged<Index>& tokens = features_->tokens;
  for (const Index item : items) {
    for (std::size_t at = tokens.offsets[item]; at < tokens.offsets[item + 1]; ++at) {
      Index& place = lists.place_of_token[tokens.values[at]];
      if (place == 0) {
        lists.tokens.push_back(tokens.values[at]);
        place = lists.tokens.size();
      }
      lists.tokens_of_item.values.push_back(place - 1);
      lists.weights.push_back(features_->weights[at]);
    }
    lists.tokens_of_item.end_row();
  }
  for (const Index token : lists.tokens) lists.place_of_token[token] = 0;
  return gather(tape.lookup(tokens_, lists.tokens), lists.tokens_of_item, tape.constant(lists.weights));
}

Var ItemEncoder::projected_vectors(Tape& tape, std::span<const Index> items) const {
  const std::size_t width = shape_.vector_width;
  lists.weights.clear();
  for (const Index item : items)
    lists.weights.append_range(std::span(features_->vectors).subspan(item * width, width));
  return linear(tape.constant(lists.weights, width), {projection_});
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
