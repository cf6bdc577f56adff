#include "onward/sessions/model/new_items.h"

#include <fmt/core.h>

#include "onward/sessions/data/catalogue.h"

namespace onward::sessions {
namespace {

// Whether the table says all that an item's vector is made of. A model does not keep the user's vectors.
bool describes_whole(const ItemTable* table, const Items& items, Index item) {
  return table != nullptr && table->ids().find(items.ids[item]) &&
         (items.vector_centre.empty() || table->vector_width() > 0);
}

void note_unclicked(std::size_t count, std::size_t blank, Monitor& monitor) {
  if (count > 0)
    monitor.on_note(fmt::format("{} items have no click yet, and are known by their attributes", count));
  if (blank > 0)
    monitor.on_note(
        fmt::format("{} of them share no attribute with a clicked item, so nothing is known of them", blank));
}

}  // namespace

Model add_items(Model model, const ItemTable& table, Monitor& monitor) {
  Items& items = model.items;
  const std::size_t before = items.size();
  if (items.has_features()) add_unclicked(items, table);
  for (const std::string& note : table.describe(items)) monitor.on_note(note);
  if (!items.has_features()) return model;

  if (items.size() > before) {
    SrGnn grown(model.network.settings(), items, model.network.parameters().backend());
    grown.take_weights(model.network);
    model.network = std::move(grown);
  }
  std::vector<Index> unclicked;
  for (Index item = 0; item < items.size(); ++item) {
    if (items.clicks[item] == 0 && (item >= before || describes_whole(&table, items, item)))
      unclicked.push_back(item);
  }
  if (unclicked.empty()) return model;
  const ItemFeatures features = features_of(items, unclicked, &table);
  model.network.item_encoder().set_vectors(unclicked, features);
  std::size_t blank = 0;
  for (std::size_t row = 0; row < unclicked.size(); ++row) blank += features.has_any(row) ? 0 : 1;
  note_unclicked(unclicked.size(), blank, monitor);
  return model;
}

void start_items(SrGnn& network, const Items& items, const Items* known, const ItemTable* table,
                 Monitor& monitor) {
  if (!items.has_features()) return;
  ItemEncoder& encoder = network.item_encoder();
  ItemFeatures features = features_of(items, table);
  std::vector<float> dropout = own_row_dropout(items, features, network.settings().own_dropout);
  encoder.take_apart(std::move(features), std::move(dropout));

  std::vector<Index> first_clicked, unclicked;
  std::size_t blank = 0;
  for (Index item = 0; item < items.size(); ++item) {
    const bool is_new = known == nullptr || item >= known->size();
    if (!is_new && known->clicks[item] > 0) continue;
    if (items.clicks[item] > 0) {
      first_clicked.push_back(item);
    } else if (is_new || describes_whole(table, items, item)) {
      unclicked.push_back(item);
      blank += encoder.features()->has_any(item) ? 0 : 1;
    }
  }
  encoder.reset_rows(first_clicked, network.settings().seed);
  encoder.reset_rows(unclicked, std::nullopt);
  note_unclicked(unclicked.size(), blank, monitor);
}

}  // namespace onward::sessions
