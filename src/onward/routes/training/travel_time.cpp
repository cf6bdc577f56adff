#include "onward/routes/training/travel_time.h"

#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/network/edge_index.h"
#include "onward/routes/planning/planner.h"

namespace onward::routes {
namespace {

// A trip whose ends are nearer came back to where it began, and nobody asks for a quote of that.
constexpr double kLeastQuotedMetres = 300;
// An end that is further from a road is off the map.
constexpr double kEndToRoadMetres = 100;
constexpr std::size_t kMostRests = 1000;

// What a dispatcher could have asked before each of some drives, and what they then took.
struct Quotes {
  std::vector<Journey> journeys;
  std::vector<float> seconds;
};

// As coordinates where there are any, since a quote does not know which way a vehicle faces.
Place end_place(const Network& network, const Fix& fix, Index edge, float offset) {
  if (!network.has_geometry()) return {.edge = edge};
  if (!std::isnan(fix.place.lon)) return {.point = fix.place, .radius = kEndToRoadMetres};
  return {.point = place_on(network, edge, std::isnan(offset) ? network.length(edge) / 2 : offset)};
}

Quotes quotes_for(const Network& network, const Trips& trips, std::span<const timing::Drive> drives,
                  Random random) {
  Quotes quotes;
  std::size_t rests = 0;
  const auto add = [&](Place from, Place to, double depart, double seconds, const timing::Leg& leg,
                       bool under_way) {
    quotes.journeys.push_back({{from, to}, depart, std::string(leg.vehicle), under_way});
    quotes.seconds.push_back(seconds);
  };
  for (const timing::Drive& drive : drives) {
    const timing::Leg& leg = drive.leg;
    const Extent& extent = trips.extents[drive.row];
    const Place from = end_place(network, extent.origin, leg.edges.front(), leg.from_offset);
    const Place to = end_place(network, extent.destination, leg.edges.back(), leg.to_offset);
    // The fixes also time a trip that was matched in pieces.
    if (const double whole = extent.destination.time - extent.origin.time; whole >= 1) {
      if (!trips.continues(drive.row)) add(from, to, extent.origin.time, whole, leg, false);
    } else if (!leg.under_way && !leg.drives_on) {
      add(from, to, leg.depart, drive.seconds, leg, false);
    }
    if (const auto rest = drive.some_rest(random); rest && !leg.drives_on && rests++ < kMostRests)
      add({.edge = rest->leg.edges.front(), .offset = 0}, to, rest->leg.depart, rest->seconds, leg, true);
  }
  return quotes;
}

// Of the legs that are whole trips.
Json mean_log_error(const timing::TravelTimes& times, timing::Basis basis, std::span<const timing::Leg> legs,
                    std::span<const float> seconds) {
  const std::vector<timing::Duration> durations = times.of(legs, basis);
  double error = 0, count = 0;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (legs[i].under_way || legs[i].drives_on || !(durations[i].median > 0)) continue;
    error += std::abs(std::log(durations[i].median / seconds[i]));
    ++count;
  }
  return count > 0 ? Json(error / count) : Json();
}

// Drivers stray from a plan, so plans have a calibration of their own. Returns their error.
Json calibrate_plans(Model& model, const Quotes& quotes, const PlanOptions& options) {
  const std::vector<Plans> plans = plan_journeys(model, quotes.journeys, options);
  std::vector<timing::Leg> legs;
  std::vector<float> seconds;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (plans[i].routes.empty()) continue;
    const Leg& leg = plans[i].routes[0].legs[0];
    const Journey& journey = quotes.journeys[i];
    if (!journey.under_way && model.network->has_geometry() &&
        distance(leg.from.point, leg.to.point) < kLeastQuotedMetres)
      continue;
    legs.push_back(
        {leg.edges, leg.from.offset, leg.to.offset, journey.depart, journey.vehicle, journey.under_way});
    seconds.push_back(quotes.seconds[i]);
  }
  model.times.calibrate(options.basis(), legs, seconds);
  return mean_log_error(model.times, options.basis(), legs, seconds);
}

Json path_error(const timing::TravelTimes& times, std::span<const timing::Drive> drives) {
  std::vector<timing::Leg> legs;
  std::vector<float> seconds;
  for (const timing::Drive& drive : drives) {
    legs.push_back(drive.leg);
    seconds.push_back(drive.seconds);
  }
  return mean_log_error(times, timing::Basis::kPath, legs, seconds);
}

}  // namespace

void learn_travel_times(Model& model, const Trips& trips, const timing::FitOptions& options,
                        Monitor& monitor) {
  std::vector<timing::Drive> drives = timing::drives_of(trips);
  const std::size_t timed = drives.size();
  timing::Fitted fitted = timing::fit(model.network, std::move(drives), options, monitor);
  model.times = std::move(fitted.times);
  if (fitted.held_out.empty()) {
    monitor.on_note(fmt::format(
        "{}, as it takes {} trips with timed fixes or a duration_s, and there are {}",
        model.times.learned() ? "the travel times stay as they were" : "the model has no travel times",
        timing::kLeastDrives, timed));
    return;
  }
  const Quotes quotes = quotes_for(*model.network, trips, fitted.held_out, {options.seed, 2});
  const Json plan_error = calibrate_plans(model, quotes, {.use_corrections = true});
  // With no corrections the plans are the same, and that calibration stands in.
  if (!model.network->corrections().empty()) calibrate_plans(model, quotes, {});
  Json training = Json::parse(model.training);
  training["travel_time"] = {{"time_zone", options.zone.name()},
                             {"trips", timed},
                             {"validation_trips", fitted.held_out.size()},
                             {"path_error", path_error(model.times, fitted.held_out)},
                             {"plan_error", plan_error}};
  model.training = training.dump();
}

}  // namespace onward::routes
