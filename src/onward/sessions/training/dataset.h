#pragma once

#include <optional>

#include "onward/clicks/log.h"
#include "onward/sessions/data/item_table.h"
#include "onward/sessions/training/curriculum.h"

namespace onward::sessions {

// A log that is read and split, ready for any number of calls of fit(). Threads may share one.
class Dataset {
 public:
  const clicks::Log& log() const { return log_; }
  const HoldOut& split() const { return split_; }
  const ItemTable* item_table() const { return item_table_ ? &*item_table_ : nullptr; }

 private:
  friend Dataset prepare(clicks::Log log, std::optional<ItemTable> item_table);
  Dataset(clicks::Log log, std::optional<ItemTable> item_table);

  clicks::Log log_;
  HoldOut split_;
  std::optional<ItemTable> item_table_;
};

// If ranks share the log, each calls this.
Dataset prepare(clicks::Log log, std::optional<ItemTable> item_table = {});

// A recipe's settings for a log of this size. `changes` is an object of values that replace them.
Settings make_settings(const std::string& recipe, const clicks::Log& log, const Json& changes);

}  // namespace onward::sessions
