#include "onward/match/open_trips.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/match/corrections/learn.h"
#include "onward/trips/gps/gps_columns.h"
#include "onward/trips/gps/gps_table.h"

namespace onward {
namespace {

// Reads the files of trips, and matches the GPS of the others. That has no rows yet.
TripInput read_and_match(const Network& network, const table::Sources& sources, const TripOptions& options,
                         TraceMatches& matches) {
  sources.refuse_repeats();
  TripReader reader(network, options);
  std::optional<TraceReader> raw;
  for (const table::Source& source : sources) {
    table::Table table = open_trip_table(source, options);
    if (TripColumns::holds_trips(table, options)) {
      reader.read(table);
    } else {
      (raw ? *raw : raw.emplace(options)).read(table, file_stem(source.path()));
    }
  }
  TripInput input{std::move(reader.trips), std::move(reader.counts)};
  if (!raw) return input;
  TraceInput gps = std::move(*raw).finish();
  input.traces = std::move(gps.traces);
  input.gps = std::move(gps.counts);
  matches = match_each(network, input.traces);
  refuse_misfit(network, input.traces, matches.counts);
  return input;
}

void add_rows(const Network& network, const TripOptions& options, TraceMatches matches, TripInput& input) {
  TripReader reader(network, options);
  reader.trips = std::move(input.trips);
  reader.counts = std::move(input.counts);
  const Traces& traces = input.traces;
  input.trace_of_row.resize(reader.trips.size(), kNoTrace);
  for (Index trace = 0; trace < traces.size(); ++trace) {
    const TraceMatch& match = matches.traces[trace];
    if (match.pieces.empty() && options.ends_only)
      reader.trips.add(traces.id(trace), {}, kNoTime, traces.vehicle(trace));
    for (std::size_t i = 0; i < match.pieces.size(); ++i) {
      const Piece& piece = match.pieces[i];
      reader.add(traces.id(trace), piece.edges, piece.start_time, traces.vehicle(trace), piece.entry_times,
                 match.extent_of(i, traces.fixes[trace]));
    }
    input.trace_of_row.resize(reader.trips.size(), trace);
  }
  if (traces.size() > 0) input.matching = matches.counts;
  input.matches = std::move(matches.traces);
  input.trips = std::move(reader.trips);
  input.counts = std::move(reader.counts);
  input.counts.far_off_times = forget_far_off_times(input.trips.start_times);
}

void refuse_if_empty(const TripInput& input) {
  if (std::ranges::any_of(input.trips.edges.values, [](Index edge) { return edge != kNoEdge; })) return;
  const auto& examples = input.counts.examples;
  throw InputError(
      "there is no trip of two or more edges that follow on{}; check that the trips are for this version "
      "of the map",
      examples.empty() ? "" : " (" + examples.front() + ")");
}

}  // namespace

Json TripInput::summary() const {
  Json fields = counts.summary();
  if (gps) fields["gps"] = gps->summary();
  if (matching) fields["matching"] = matching->summary();
  return fields;
}

std::vector<std::string> TripInput::notes() const {
  std::vector<std::string> lines;
  if (gps) lines.append_range(gps->notes());
  if (matching) lines.append_range(matching->notes());
  lines.append_range(counts.notes());
  return lines;
}

TripInput open_trips(const Network& network, const table::Sources& sources, const TripOptions& options) {
  TraceMatches matches;
  TripInput input = read_and_match(network, sources, options, matches);
  add_rows(network, options, std::move(matches), input);
  refuse_if_empty(input);
  return input;
}

TripInput open_trips_and_correct(std::shared_ptr<const Network>& network, const table::Sources& sources,
                                 const TripOptions& options) {
  TraceMatches matches;
  TripInput input = read_and_match(*network, sources, options, matches);
  if (input.gps) network = learn_corrections(network, input.traces, matches);
  add_rows(*network, options, std::move(matches), input);
  refuse_if_empty(input);
  return input;
}

TripInput trips_of(const Network& network, Traces traces) {
  TripInput input;
  input.traces = std::move(traces);
  add_rows(network, {}, match_each(network, input.traces), input);
  return input;
}

}  // namespace onward
