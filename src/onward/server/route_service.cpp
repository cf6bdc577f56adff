#include <nlohmann/json.hpp>

#include "onward/match/matcher.h"
#include "onward/report/roads.h"
#include "onward/routes/navigator.h"
#include "onward/server/models.h"

namespace onward::server {
namespace {

using routes::edge_ids;

// In the order of their times, if all have one.
std::vector<Fix> fixes_of(const Json& list) {
  std::vector<Fix> fixes;
  for (const Json& fix : list) fixes.push_back({{fix["lon"], fix["lat"]}, fix.value("time", kNoTime)});
  if (std::ranges::none_of(fixes, [](const Fix& fix) { return std::isnan(fix.time); }))
    std::ranges::stable_sort(fixes, {}, &Fix::time);
  return fixes;
}

class RouteService final : public Service {
 public:
  RouteService(const std::string& path, const Device& device)
      : model_(routes::load_model(path, device)), network_(*model_.network), navigator_(model_) {}

  Json describe() const override {
    return {{"edges", network_.edge_count()},
            {"has_geometry", network_.has_geometry()},
            {"takes_destination", model_.settings().destination},
            {"needs_destination", model_.settings().needs_destination()}};
  }

  Json answer(std::string_view query, const Json& request) const override {
    if (query == "next") return navigator_.next(request["edges"], request.value("to", ""));
    if (query == "destination") return navigator_.destinations(request["edges"], request["k"]);
    if (query == "plan") return plan(request);
    if (query == "score") return score(request);
    if (!network_.has_geometry()) throw InputError("the model's network has no coordinates");
    if (query == "roads") return roads(request);
    return model_.grid ? match_to_cells(fixes_of(request["fixes"])) : match(fixes_of(request["fixes"]));
  }

 private:
  Json describe_route(routes::Route route) const {
    return {{"edges", edge_ids(network_, route)}, {"length_m", network_.length(route)}};
  }

  Json plan(const Json& request) const {
    const routes::RouteTable plans = navigator_.plan(request["from"], request["to"], request["k"]);
    Json result = navigator_.describe(plans);
    if (!request["shortest"]) return result;
    const routes::Route best = plans.trips.edges[0];
    routes::Remaining remaining(network_, model_.traffic.costs(routes::kLength));
    remaining.aim(best.back());
    result["shortest"] = describe_route(remaining.route_from(best.front()));
    return result;
  }

  Json score(const Json& request) const {
    Trips trip;
    trip.add("", navigator_.trip_of(request["edges"]));
    const routes::Scores scores = score_trips(model_, trip);
    Json result = scores.trips.rows(network_)[0];
    result.erase("trip_id");
    result.erase("edges");
    result["flagged"] = result["flagged"] == 1;
    for (Json& detour : result["detours"] = scores.detours.rows(network_)) {
      detour.erase("trip_id");
      for (const char* place : {"leaves", "rejoins"}) detour[place] = detour[place].get<int>();
    }
    return result;
  }

  Json match(const std::vector<Fix>& fixes) const {
    const TraceMatch found = Matcher(network_).match(fixes);
    if (found.pieces.empty() && found.off_road > found.stray) {
      throw InputError(
          "the trace is off the map: it starts at {:.4f},{:.4f} and the map is around {:.4f},{:.4f} "
          "(lon,lat)",
          fixes[0].place.lon, fixes[0].place.lat, network_.start(0).lon, network_.start(0).lat);
    }
    if (found.pieces.empty())
      throw InputError("{}", found.moved ? "no route fits the trace" : "the trace does not move");
    Json pieces = Json::array();
    for (const Piece& piece : found.pieces)
      pieces.emplace_back(describe_route(piece.edges))
          .update({{"confidence", piece.confidence}, {"fixes", piece.fixes}});
    return {
        {"pieces", std::move(pieces)},
        {"dropped_fixes", {{"spikes", found.spikes}, {"off_road", found.off_road}, {"stray", found.stray}}}};
  }

  Json match_to_cells(const std::vector<Fix>& fixes) const {
    TraceInput input;
    input.traces.add("", fixes);
    const Trips trips = trips_on_grid(*model_.grid, network_, input, {}).trips;
    Json pieces = Json::array();
    for (std::size_t row = 0; row < trips.size(); ++row) pieces.push_back(describe_route(trips.edges[row]));
    return {{"pieces", std::move(pieces)}};
  }

  Json roads(const Json& request) const {
    if (!request.contains("edges")) {
      const report::Bounds bounds{{request["west"], request["south"]}, {request["east"], request["north"]}};
      return report::roads_within(model_.traffic, bounds);
    }
    Json named = Json::array();
    for (const std::string id : request["edges"])
      named.push_back(report::describe_road(model_.traffic, navigator_.edge_named(id)));
    return {{"roads", std::move(named)}, {"complete", true}};
  }

  routes::Model model_;
  const Network& network_;
  routes::Navigator navigator_;
};

}  // namespace

std::unique_ptr<Service> serve_routes(const std::string& path, const Device& device) {
  return std::make_unique<RouteService>(path, device);
}

}  // namespace onward::server
