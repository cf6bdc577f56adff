#include "onward/network/flow.h"

#include <algorithm>

#include "onward/table/text.h"

namespace onward {
namespace {

const table::ColumnSpec kCost{"cost", {"cost"}}, kReverseCost{"reverse cost", {"reverse_cost", "rcost"}};
const table::ColumnSpec kOneway{"direction", {"directed", "oneway", "is_oneway", "dir_flag"}};
const table::ColumnSpec kTwoWay{"two-way flag",
                                {"two_way", "is_two_way", "bidirectional", "is_bidirectional"}};

bool is_yes(std::string_view text) {
  return table::parse_number(text) == 1 || table::is_among(text, {"yes", "y", "true", "t"});
}
bool is_no(std::string_view text) {
  return table::parse_number(text) == 0 || table::is_among(text, {"no", "n", "false", "f"});
}

Flow two_way_flow(const table::Row& row, const table::Column& column) {
  const std::string_view text = row.text(column);
  if (table::means_missing(text)) return Flow::kUntagged;
  if (is_yes(text) || is_no(text)) return is_yes(text) ? Flow::kBoth : Flow::kForward;
  throw InputError("{}: {} {} is neither yes nor no; write one of them", row.place(), column.name,
                   table::excerpt(text));
}

// pgRouting closes a direction by a negative cost, and osm2po by a million.
bool is_open(const table::Row& row, const table::Column& cost) {
  if (table::means_missing(row.text(cost)) || table::fold(row.text(cost)).starts_with("inf")) return false;
  const double value = row.number(cost);
  return value >= 0 && value < 1e6;
}

}  // namespace

std::optional<Flow> parse_oneway(std::string_view text) {
  if (table::means_missing(text) || table::is_among(text, {"unknown"})) return Flow::kUntagged;
  if (is_yes(text) || table::is_among(text, {"ft", "forward"})) return Flow::kForward;
  if (table::parse_number(text) == -1 || table::is_among(text, {"reverse", "reversed", "tf", "backward"}))
    return Flow::kBackward;
  if (is_no(text) || table::is_among(text, {"both", "alternating"})) return Flow::kBoth;
  if (table::is_among(text, {"reversible"})) return Flow::kClosed;
  // OSMnx lists the values of the ways that it merged. It has a row for each direction that is open.
  return text.starts_with('[') ? std::optional(Flow::kForward) : std::nullopt;
}

std::vector<table::ColumnSpec> FlowColumns::wanted() { return {kCost, kReverseCost, kOneway, kTwoWay}; }

FlowColumns::FlowColumns(const table::Table& table) : reverse_cost_(table.find(kReverseCost)) {
  if (reverse_cost_) {
    cost_ = table.find(kCost);
  } else if (oneway_ = table.find(kOneway); oneway_) {
    lettered_ = std::ranges::count(table.sample(*oneway_), "B") > 0;
  } else {
    two_way_ = table.find(kTwoWay);
  }
}

Flow FlowColumns::operator()(const table::Row& row) const {
  if (reverse_cost_) {
    const bool forward = !cost_ || is_open(row, *cost_);
    if (is_open(row, *reverse_cost_)) return forward ? Flow::kBoth : Flow::kBackward;
    return forward ? Flow::kForward : Flow::kClosed;
  }
  if (!oneway_) return two_way_ ? two_way_flow(row, *two_way_) : Flow::kForward;
  const std::string_view text = row.text(*oneway_);
  if (lettered_ && (text == "B" || text == "F" || text == "T"))
    return text == "B" ? Flow::kBoth : text == "F" ? Flow::kForward : Flow::kBackward;
  if (const auto flow = parse_oneway(text)) return *flow;
  throw InputError("{}: {} {} is not a direction; write yes, no, or -1 for against the order of the nodes",
                   row.place(), oneway_->name, table::excerpt(text));
}

}  // namespace onward
