#include "onward/workflow/losses.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "onward/routes/training/inheritance.h"

namespace onward::workflow {
namespace {

// A shorter window or a quiet season gives less data than before, but not so much less.
constexpr double kLeastData = 0.1;

std::string loss_of_data(std::size_t before, std::size_t now, const char* unit) {
  if (now >= kLeastData * before) return "";
  return fmt::format("has learned from only {} {}, and the old one from {}", now, unit, before);
}

std::size_t click_count(const sessions::Items& items) {
  return std::reduce(items.clicks.begin(), items.clicks.end());
}

// On a news site most items leave between two windows, but others take their place.
std::string loss_of_items(const sessions::Items& old, const sessions::Items& items) {
  std::size_t lost = 0, lost_clicks = 0;
  for (Index item = 0; item < old.size(); ++item) {
    if (items.ids.find(old.ids[item])) continue;
    ++lost;
    lost_clicks += old.clicks[item];
  }
  const std::size_t gained = items.size() + lost - old.size();
  if (2 * lost_clicks <= click_count(old) || 3 * gained >= lost) return "";
  return fmt::format("lacks {} of the old one's {} items, which had {:.0f}% of its clicks", lost, old.size(),
                     100.0 * lost_clicks / click_count(old));
}

// Under --from the share of items with text may fall, and with a smaller catalogue their number, but not
// both.
std::string loss_of_text(const sessions::Items& old, const sessions::Items& items,
                         Texts sessions::Items::* column, const char* name) {
  const auto count = [&](const sessions::Items& all) {
    std::size_t filled = 0;
    for (std::size_t item = 0; item < (all.*column).size(); ++item)
      filled += (all.*column)[item].empty() ? 0 : 1;
    return filled;
  };
  const std::size_t before = count(old), now = count(items);
  if (2 * now >= before || 2.0 * now / items.size() >= 1.0 * before / old.size()) return "";
  return fmt::format("has a {} for {} items, and the old one for {}; give the whole item table with --items",
                     name, now, before);
}

// The share of the old model's traffic that the new one has no notion of. Edges are numbered afresh in a
// newer map, so they are compared by where they lie, in squares of a sixteenth of the old traffic's extent.
double share_elsewhere(const routes::Model& old, const routes::Model& model) {
  const auto driven_edges = [](const routes::Model& of) {
    std::vector<Index> edges;
    for (Index edge = 0; edge < of.network->edge_count(); ++edge) {
      if (of.turn_counts.departures(edge) > 0) edges.push_back(edge);
    }
    return edges;
  };
  const std::vector<Index> driven = driven_edges(old);
  const auto share_without = [&](const auto& is_known) {
    double all = 0, unknown = 0;
    for (const Index edge : driven) {
      all += old.turn_counts.departures(edge);
      if (!is_known(edge)) unknown += old.turn_counts.departures(edge);
    }
    return unknown / std::max(all, 1.0);
  };
  const Network &before = *old.network, &now = *model.network;
  if (!before.has_geometry() || !now.has_geometry())
    return share_without(
        [&](Index edge) { return now.edge_ids().find(before.edge_ids()[edge]).has_value(); });

  double side = 0.003;  // Degrees: a few blocks at least.
  for (const Index edge : driven) {
    const LonLat place = before.end(edge), first = before.end(driven.front());
    side = std::max({side, std::abs(place.lon - first.lon) / 16, std::abs(place.lat - first.lat) / 16});
  }
  const auto square_of = [&](LonLat place) {
    return std::pair(std::floor(place.lon / side), std::floor(place.lat / side));
  };
  std::set<std::pair<double, double>> squares;
  for (const Index edge : driven_edges(model)) {
    for (const LonLat place : now.shape(edge)) squares.insert(square_of(place));
  }
  return share_without([&](Index edge) { return squares.contains(square_of(before.end(edge))); });
}

std::string first_of(std::initializer_list<std::string> losses) {
  const auto* found = std::ranges::find_if(losses, [](const std::string& loss) { return !loss.empty(); });
  return found == losses.end() ? "" : *found;
}

}  // namespace

std::string loss_from(const sessions::Model& old, const sessions::Model& model) {
  const std::string respelled = sessions::respelled_ids(old.items.ids, model.items.ids);
  return first_of({loss_of_data(click_count(old.items), click_count(model.items), "clicks"),
                   respelled.empty() ? "" : "spells the old one's ids differently: " + respelled,
                   loss_of_items(old.items, model.items),
                   loss_of_text(old.items, model.items, &sessions::Items::titles, "title"),
                   loss_of_text(old.items, model.items, &sessions::Items::categories, "category")});
}

std::string loss_from(const routes::Model& old, const routes::Model& model) {
  const double elsewhere = share_elsewhere(old, model);
  return first_of(
      {loss_of_data(routes::trips_learned(old), routes::trips_learned(model), "trips"),
       elsewhere <= 0.5
           ? ""
           : fmt::format("has no trips on the roads that had {:.0f}% of the old one's", 100 * elsewhere)});
}

}  // namespace onward::workflow
