#include "onward/match/open_trips.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/trips/gps/gps_columns.h"
#include "onward/trips/gps/gps_table.h"

namespace onward {
namespace {

void add_pieces(const Traces& traces, Index trace, const TraceMatch& match, const TripOptions& options,
                TripReader& reader) {
  if (match.pieces.empty() && options.ends_only)
    reader.trips.add(traces.id(trace), {}, kNoTime, traces.vehicle(trace));
  for (std::size_t i = 0; i < match.pieces.size(); ++i) {
    const Piece& piece = match.pieces[i];
    reader.add(traces.id(trace), piece.edges, piece.start_time, traces.vehicle(trace), piece.entry_times,
               match.extent_of(i, traces.fixes[trace]));
  }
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
  const auto append = [&](const auto& more) { lines.insert(lines.end(), more.begin(), more.end()); };
  if (gps) append(gps->notes());
  if (matching) append(matching->notes());
  append(counts.notes());
  return lines;
}

TripInput open_trips(const Network& network, const table::Sources& sources, const TripOptions& options) {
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
  TripInput input;
  if (raw) {
    TraceInput gps = std::move(*raw).finish();
    Matches matches = match_traces(network, gps.traces);
    input.traces = std::move(gps.traces);
    input.matches = std::move(matches.traces);
    input.gps = std::move(gps.counts);
    input.matching = matches.counts;
  }
  input.trace_of_row.resize(reader.trips.size(), kNoTrace);
  for (Index trace = 0; trace < input.traces.size(); ++trace) {
    add_pieces(input.traces, trace, input.matches[trace], options, reader);
    input.trace_of_row.resize(reader.trips.size(), trace);
  }
  input.trips = std::move(reader.trips);
  input.counts = std::move(reader.counts);
  input.counts.far_off_times = forget_far_off_times(input.trips.start_times);
  if (std::ranges::all_of(input.trips.edges.values, [](Index edge) { return edge == kNoEdge; })) {
    const auto& examples = input.counts.examples;
    throw InputError(
        "there is no trip of two or more edges that follow on{}; check that the trips are for this version "
        "of the map",
        examples.empty() ? "" : " (" + examples.front() + ")");
  }
  return input;
}

}  // namespace onward
