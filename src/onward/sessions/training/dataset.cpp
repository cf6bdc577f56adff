#include "onward/sessions/training/dataset.h"

namespace onward::sessions {

Dataset::Dataset(clicks::Log log, std::optional<ItemTable> item_table)
    : log_(std::move(log)), split_(log_.sessions, log_.share), item_table_(std::move(item_table)) {}

Dataset prepare(clicks::Log log, std::optional<ItemTable> item_table) {
  return {std::move(log), std::move(item_table)};
}

Settings make_settings(const std::string& recipe, const clicks::Log& log, const Json& changes) {
  return make_settings(recipe, log.click_count() - log.session_count(), changes);
}

}  // namespace onward::sessions
