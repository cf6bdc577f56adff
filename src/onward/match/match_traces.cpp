#include "onward/match/match_traces.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <tuple>

#include "onward/base/error.h"
#include "onward/base/jobs.h"
#include "onward/base/stopwatch.h"
#include "onward/match/match_tables.h"
#include "onward/match/matcher.h"
#include "onward/trips/gps/lost_fixes.h"

namespace onward {
namespace {

void count(const Network& network, std::span<const Fix> fixes, const TraceMatch& match, MatchCounts& counts) {
  ++counts.traces;
  counts.pieces += match.pieces.size();
  counts.broken_traces += match.pieces.size() > 1 ? 1 : 0;
  counts.cut_short += match.starts_late || match.cut_short ? 1 : 0;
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

void refuse_unmatched(const Network& network, const Traces& traces, const MatchCounts& counts) {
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
          {"traces_cut_short", cut_short},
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
  if (broken_traces + cut_short > 0) {
    lines.push_back(fmt::format("{} traces are in several pieces, and {} begin or end far from their match",
                                broken_traces, cut_short));
  }
  if (swapped > 0)
    lines.push_back(
        fmt::format("{} traces were dropped as their latitude and longitude are swapped", swapped));
  return lines;
}

void match_again(const Network& network, const Traces& traces, std::span<const Index> which,
                 TraceMatches& matches) {
  const Stopwatch stopwatch;
  share_out(which.size(), [&](Jobs& jobs) {
    Matcher matcher(network);
    while (const auto job = jobs.next())
      matches.traces[which[*job]] = matcher.match(traces.fixes[which[*job]]);
  });
  matches.counts.seconds += stopwatch.seconds();
}

void count_matches(const Network& network, const Traces& traces, TraceMatches& matches) {
  matches.counts = {.seconds = matches.counts.seconds};
  for (std::size_t i = 0; i < traces.size(); ++i)
    count(network, traces.fixes[i], matches.traces[i], matches.counts);
}

TraceMatches match_each(const Network& network, const Traces& traces) {
  TraceMatches matches{std::vector<TraceMatch>(traces.size()), {}};
  std::vector<Index> all(traces.size());
  std::ranges::iota(all, 0);
  match_again(network, traces, all, matches);
  count_matches(network, traces, matches);
  return matches;
}

void refuse_misfit(const Network& network, const Traces& traces, const MatchCounts& counts) {
  refuse_unmatched(network, traces, counts);
  for (const FileSample& file : traces.files) refuse_leap_off_map(file, network);
}

Matches match_traces(const Network& network, const Traces& traces) {
  Matches matches{match_each(network, traces)};
  refuse_misfit(network, traces, matches.counts);
  std::tie(matches.trips, matches.columns) = piece_table(network, traces, matches);
  return matches;
}

}  // namespace onward
