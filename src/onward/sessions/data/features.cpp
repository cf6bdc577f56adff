#include "onward/sessions/data/features.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "onward/base/hash.h"
#include "onward/base/parallel.h"
#include "onward/sessions/data/cells.h"

namespace onward::sessions {
namespace {

using Kind = Attribute::Kind;

// The rarest beyond the first limit are left out, and so is the rest of a long cell.
constexpr std::size_t kMostTokens = 200'000, kMostOfCell = 48, kLongestToken = 200;
constexpr std::size_t kQuantiles = 16;

// Spells the tokens of one attribute.
class Tokeniser {
 public:
  Tokeniser(const Items& items, const Attribute& attribute)
      : attribute_(attribute), cells_(items.cells(attribute)), amounts_(cells_) {}

  // Calls `visit(token, share)`. The share is below 1 only for a number between two knots.
  template <class Visit>
  void for_each(Index item, const Visit& visit) const {
    if (item >= cells_.size()) return;
    const std::string_view cell = text_at(cells_, item);
    std::string token = attribute_.name + ':';
    const std::size_t prefix = token.size();
    std::size_t count = 0;
    const auto put = [&](std::string_view value, float share = 1) {
      if (++count > kMostOfCell) return;
      token.resize(prefix);
      visit(token.append(value.substr(0, kLongestToken)), share);
    };
    if (attribute_.kind == Kind::kNumber) return around(cell, put);
    if (attribute_.kind == Kind::kTitle || attribute_.kind == Kind::kWords)
      return for_each_word(cell, std::cref(put));
    for_each_value(cell, cell.contains('|') ? "|" : ",;",
                   [&](std::string_view value) { for_each_ancestor(value, false, std::cref(put)); });
  }

 private:
  template <class Put>
  void around(std::string_view cell, const Put& put) const {
    const std::vector<double>& knots = attribute_.knots;
    const std::optional<double> amount = amounts_.read(cell);
    if (!amount || knots.empty()) return;
    const std::size_t above = std::ranges::upper_bound(knots, *amount) - knots.begin();
    if (above == 0 || above == knots.size()) return put(std::to_string(above == 0 ? 0 : above - 1));
    const auto share =
        static_cast<float>((*amount / 2 - knots[above - 1] / 2) / (knots[above] / 2 - knots[above - 1] / 2));
    if (share < 1) put(std::to_string(above - 1), 1 - share);
    if (share > 0) put(std::to_string(above), share);
  }

  const Attribute& attribute_;
  const Texts& cells_;
  Amounts amounts_;
};

std::vector<Tokeniser> tokenisers_of(const Items& items) {
  std::vector<Tokeniser> all;
  all.reserve(items.attributes.size());
  for (const Attribute& attribute : items.attributes) all.emplace_back(items, attribute);
  return all;
}

std::vector<double> quantiles_of(const Texts& cells) {
  const Amounts amounts(cells);
  std::vector<double> sorted, knots;
  for (const std::string_view cell : sample_of(cells)) {
    if (const std::optional<double> amount = amounts.read(cell)) sorted.push_back(*amount);
  }
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < kQuantiles && !sorted.empty(); ++i) {
    const double knot = sorted[(2 * i + 1) * sorted.size() / (2 * kQuantiles)];
    if (knots.empty() || knot > knots.back()) knots.push_back(knot);
  }
  return knots;
}

void add_row(ItemFeatures& features, const Items& items, std::span<const Tokeniser> tokenisers, Index item) {
  std::vector<Index>& tokens = features.tokens.values;
  for (const Tokeniser& tokeniser : tokenisers) {
    const std::size_t first = tokens.size();
    float total = 0;
    tokeniser.for_each(item, [&](std::string_view text, float share) {
      const std::optional<Index> token = items.tokens.find(text);
      if (!token || std::ranges::contains(std::span(tokens).subspan(first), *token)) return;
      tokens.push_back(*token);
      features.weights.push_back(share);
      total += share;
    });
    for (std::size_t i = first; i < tokens.size(); ++i) features.weights[i] /= std::sqrt(total);
  }
  features.tokens.end_row();
}

// Vectors of a language model share a large mean, which would drown their differences.
std::vector<float> centred_vectors(const Items& items, std::span<const Index> which, const ItemTable& table) {
  const std::vector<float>& centre = items.vector_centre;
  std::vector<float> all(which.size() * centre.size());
  for (std::size_t row = 0; row < which.size(); ++row) {
    const std::span<const float> given = table.vector_of(items.ids[which[row]]);
    double square = 1e-60;
    for (std::size_t i = 0; i < given.size(); ++i) square += std::pow(double{given[i]} - centre[i], 2);
    for (std::size_t i = 0; i < given.size(); ++i)
      all[row * centre.size() + i] = static_cast<float>((double{given[i]} - centre[i]) / std::sqrt(square));
  }
  return all;
}

std::span<const float> vector_at(const ItemFeatures& features, std::size_t row) {
  const std::size_t width = features.vectors.size() / features.tokens.size();
  return std::span(features.vectors).subspan(row * width, width);
}

}  // namespace

bool ItemFeatures::has_any(std::size_t row) const {
  return !tokens[row].empty() || std::ranges::any_of(vector_at(*this, row), [](float x) { return x != 0; });
}

void add_tokens(Items& items) {
  for (Attribute& attribute : items.attributes) {
    if (attribute.kind == Kind::kNumber && attribute.knots.empty())
      attribute.knots = quantiles_of(attribute.cells);
  }
  Vocabulary met;
  std::vector<std::size_t> holders;
  std::vector<Index> last_holder;
  std::vector<bool> is_clicked;
  for (const Tokeniser& tokeniser : tokenisers_of(items)) {
    for (Index item = 0; item < items.size(); ++item) {
      tokeniser.for_each(item, [&](std::string_view text, float /*share*/) {
        const Index token = met.add(text);
        holders.resize(met.size());
        last_holder.resize(met.size(), ~Index{0});
        is_clicked.resize(met.size());
        if (std::exchange(last_holder[token], item) != item) ++holders[token];
        if (items.clicks[item] > 0) is_clicked[token] = true;
      });
    }
  }
  for (const Index token : by_popularity(holders)) {
    if (holders[token] < 2 || items.tokens.size() >= kMostTokens) break;
    if (is_clicked[token]) items.tokens.add(met[token]);
  }
}

ItemFeatures features_of(const Items& items, std::span<const Index> which, const ItemTable* table) {
  const std::vector<Tokeniser> tokenisers = tokenisers_of(items);
  constexpr std::size_t kGrain = 4096;
  std::vector<ItemFeatures> parts(part_count(which.size(), kGrain));
  parallel_for(which.size(), kGrain, [&](Part part) {
    ItemFeatures own;
    for (const Index item : which.subspan(part.begin, part.size())) add_row(own, items, tokenisers, item);
    parts[part.index] = std::move(own);
  });
  ItemFeatures all = std::move(parts[0]);
  for (const ItemFeatures& part : std::span(parts).subspan(1)) {
    for (std::size_t row = 0; row < part.tokens.size(); ++row) all.tokens.add_row(part.tokens[row]);
    all.weights.append_range(part.weights);
  }
  if (table != nullptr && table->vector_width() > 0 && table->vector_width() == items.vector_centre.size())
    all.vectors = centred_vectors(items, which, *table);
  return all;
}

ItemFeatures features_of(const Items& items, const ItemTable* table) {
  std::vector<Index> all(items.size());
  std::iota(all.begin(), all.end(), 0);
  return features_of(items, all, table);
}

// Items with the same features would be one and the same without their rows. And an item with many clicks
// has more to lose, and says less about new ones.
std::vector<float> own_row_dropout(const Items& items, const ItemFeatures& features, double rate) {
  constexpr double kFewClicks = 20;
  const auto key = [&](Index item) {
    return hash_of(features.tokens[item], hash_of(vector_at(features, item)));
  };
  tsl::robin_map<std::uint64_t, Index> twins;
  for (Index item = 0; item < items.size(); ++item) twins[key(item)] += items.clicks[item] > 0 ? 1 : 0;
  std::vector<float> rates(items.size());
  for (Index item = 0; item < items.size(); ++item) {
    if (items.clicks[item] == 0 || !features.has_any(item)) continue;
    const double rarity = std::min(1.0, kFewClicks / items.clicks[item]);
    rates[item] = static_cast<float>(rate * std::sqrt(rarity / twins[key(item)]));
  }
  return rates;
}

}  // namespace onward::sessions
