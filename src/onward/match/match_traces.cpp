#include "onward/match/match_traces.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/jobs.h"
#include "onward/base/stopwatch.h"
#include "onward/match/matcher.h"
#include "onward/trips/gps/lost_fixes.h"

namespace onward {
namespace {

void count(const Network& network, std::span<const Fix> fixes, const TraceMatch& match, MatchCounts& counts) {
  ++counts.traces;
  counts.pieces += match.pieces.size();
  counts.broken_traces += match.pieces.size() > 1 ? 1 : 0;
  for (const Piece& piece : match.pieces) counts.matched += piece.fixes;
  counts.spikes += match.spikes;
  counts.off_road += match.off_road;
  counts.stray += match.stray;
  if (!match.pieces.empty()) return;
  if (match.off_road > match.stray) {
    ++(fits_when_swapped(network, fixes) ? counts.swapped : counts.off_map);
  } else {
    ++(match.moved ? counts.no_route : counts.stationary);
  }
}

void refuse_misfit(const Network& network, const Traces& traces, const MatchCounts& counts) {
  if (2 * counts.swapped > counts.traces - counts.off_map - counts.stationary) {
    throw InputError(
        "latitude and longitude are swapped: {} traces fit the map only the other way round. "
        "Name the columns with --lon and --lat, or put longitude first in lines",
        counts.swapped);
  }
  if (counts.pieces > 0) return;
  if (traces.fixes.values.empty()) throw InputError("there are no GPS fixes of a moving vehicle to match");
  if (counts.off_map == 0) {
    throw InputError(
        "none of the {} traces could be matched: {} do not move, and no route fits {}. "
        "Check that --trip or --vehicle names the column that groups the fixes",
        counts.traces, counts.stationary, counts.no_route);
  }
  const LonLat fix = traces.fixes.values.front().place, road = network.start(0);
  throw InputError(
      "no trace lies on the map: the first fix is at {:.4f},{:.4f} and the map is around {:.4f},{:.4f} "
      "(lon,lat). Use a map that covers the traces",
      fix.lon, fix.lat, road.lon, road.lat);
}

}  // namespace

Json MatchCounts::summary() const {
  return {{"traces", traces},
          {"pieces", pieces},
          {"traces_in_several_pieces", broken_traces},
          {"dropped_traces",
           {{"stationary", stationary},
            {"off_map", off_map},
            {"swapped_lon_lat", swapped},
            {"no_route", no_route}}},
          {"matched_fixes", matched},
          {"dropped_fixes", {{"spikes", spikes}, {"off_road", off_road}, {"stray", stray}}},
          {"matching_seconds", seconds}};
}

std::vector<std::string> MatchCounts::notes() const {
  std::vector lines{fmt::format("Matched {} of {} traces, with {} of {} fixes",
                                traces - stationary - swapped - off_map - no_route, traces, matched,
                                matched + spikes + off_road + stray)};
  if (swapped > 0)
    lines.push_back(
        fmt::format("{} traces were dropped as their latitude and longitude are swapped", swapped));
  return lines;
}

Matches match_traces(const Network& network, const Traces& traces) {
  const Stopwatch stopwatch;
  std::vector<TraceMatch> results(traces.size());
  share_out(traces.size(), [&](Jobs& jobs) {
    Matcher matcher(network);
    while (const auto trace = jobs.next()) results[*trace] = matcher.match(traces.fixes[*trace]);
  });

  Matches matches;
  std::vector<double> numbers, confidences, fixes, lengths;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const TraceMatch result = std::move(results[i]);
    count(network, traces.fixes[i], result, matches.counts);
    double number = 0;
    for (const Piece& piece : result.pieces) {
      matches.trips.add(traces.id(i), piece.edges, piece.start_time, traces.vehicle(i), piece.entry_times);
      numbers.push_back(++number);
      confidences.push_back(std::round(piece.confidence * 1000) / 1000);
      fixes.push_back(piece.fixes);
      lengths.push_back(std::round(network.length(piece.edges)));
    }
    matches.first_rows.push_back(matches.trips.size());
  }
  refuse_misfit(network, traces, matches.counts);
  for (const FileSample& file : traces.files) refuse_leap_off_map(file, network);
  constexpr auto kInteger = TripColumn::Type::kInteger;
  matches.columns = {{"piece", numbers, kInteger},
                     {"confidence", confidences},
                     {"fixes", fixes, kInteger},
                     {"length_m", lengths}};
  add_vehicle_column(matches.trips, matches.columns);
  if (!matches.trips.entry_times.values.empty())
    matches.columns.push_back({kEntryColumn, matches.trips.entry_times});
  matches.counts.seconds = stopwatch.seconds();
  return matches;
}

}  // namespace onward
