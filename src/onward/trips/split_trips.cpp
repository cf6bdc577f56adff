#include "onward/trips/split_trips.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/base/buffered_file.h"
#include "onward/base/split_folder.h"
#include "onward/table/csv_writer.h"
#include "onward/table/text.h"
#include "onward/trips/gps/gps_table.h"
#include "onward/trips/gps/trace_reader.h"

namespace onward {
namespace {

// Lines of CSV, each a trip or a piece of one.
struct TimedRows {
  std::string header;
  Texts lines;
  Trips trips;  // Of each line, without edges.
  TripCopies copies;
  TripCounts counts;
};

void add_matched(table::Table& table, const TripOptions& options, TimedRows& rows) {
  const TripColumns columns(table, options);
  if (!columns.time)
    throw InputError("{} has no start_time to split by; name its column with --time", table.name());
  std::string header;
  for (const table::Column& column : columns.all) {
    table::append_field(header += column.position > 0 ? "," : "",
                        column.position == columns.time->position ? "start_time" : column.name);
  }
  if (!rows.header.empty() && header != rows.header) {
    throw InputError("{} has other columns than the files before it; split it on its own", table.name());
  }
  rows.header = header;
  table.set_tolerance({options.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    const double time = table::to_seconds((*columns.times)(row));
    const std::string id = columns.id_of(row);
    if (rows.copies.is_copy(columns, row)) {
      ++rows.counts.copies;
      return;
    }
    std::string line;
    for (const table::Column& column : columns.all) {
      table::append_field(line += column.position > 0 ? "," : "", column.position == columns.time->position
                                                                      ? format_seconds(time)
                                                                      : row.text(column));
    }
    rows.lines.add_row(line);
    rows.trips.add(id, {}, time, vehicle_of(row, columns.vehicle));
  });
  rows.counts.bad_rows += table.bad_rows();
}

void add_traces(const Traces& traces, TimedRows& rows) {
  if (!rows.header.empty())
    throw InputError("some files hold matched trips and some GPS; split each kind on its own");
  const bool has_vehicles = !traces.vehicles.values.empty();
  rows.header = has_vehicles ? "trip_id,time,geometry,vehicle_id" : "trip_id,time,geometry";
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const auto fixes = traces.fixes[i];
    if (fixes.empty()) continue;
    const auto first_timed = std::ranges::find_if(fixes, &Fix::is_timed);
    const double start = first_timed == fixes.end() ? kNoTime : first_timed->time;
    std::vector<LonLat> places;
    std::string line, times;
    for (const Fix& fix : fixes) {
      places.push_back(fix.place);
      times += (times.empty() ? '[' : ',') + format_seconds(fix.time);
    }
    table::append_field(line, traces.id(i));
    table::append_field(line += ',',
                        std::ranges::all_of(fixes, &Fix::is_timed) ? times + ']' : format_seconds(start));
    table::append_field(line += ',', to_wkt(places));
    if (has_vehicles) table::append_field(line += ',', traces.vehicle(i));
    rows.lines.add_row(line);
    // Each trace is a trip of its own, though files may use the same ids.
    rows.trips.add(fmt::format("{} ({})", traces.id(i), i + 1), {}, start);
  }
}

TimedRows read_rows(const table::Sources& sources, const TripOptions& options,
                    std::vector<std::string>& notes) {
  sources.refuse_repeats();
  TimedRows rows;
  TraceReader raw(options);
  for (const table::Source& source : sources) {
    table::Table table = open_trip_table(source, options);
    if (TripColumns::holds_trips(table, options)) {
      add_matched(table, options, rows);
    } else {
      raw.read(table, file_stem(source.path()));
    }
  }
  const TraceInput gps = std::move(raw).finish();
  if (gps.traces.size() > 0) add_traces(gps.traces, rows);
  if (rows.trips.size() == 0) throw InputError("there are no trips to split");
  rows.counts.far_off_times = forget_far_off_times(rows.trips.start_times);
  notes = gps.counts.notes();
  std::ranges::move(rows.counts.notes(), std::back_inserter(notes));
  return rows;
}

// Gives each piece its trip's start, and returns those of the trips. One without a time belongs on neither
// side.
std::vector<double> date_trips(Trips& trips, const TripOptions& options, std::vector<std::string>& notes) {
  std::vector<double> starts;
  table::BadRows undated;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    double& time = trips.start_times[row];
    if (trips.continues(row)) {
      time = trips.start_times[row - 1];
      continue;
    }
    ++undated.rows;
    if (!std::isnan(time)) {
      starts.push_back(time);
    } else if (++undated.count <= table::BadRows::kMaxExamples) {
      undated.examples.push_back(
          fmt::format("trip {} has no time to split by (see --time), or one far from all others",
                      table::excerpt(trips.id(row))));
    }
  }
  table::Tolerance{starts.empty() ? 0 : options.max_bad_rows, "--max-bad-rows"}.check(undated, true);
  std::ranges::move(undated.notes(), std::back_inserter(notes));
  return starts;
}

double first_test_time(std::vector<double> times, const TripSplitOptions& split) {
  if (!split.test_from.empty()) {
    const auto time = table::parse_time(split.test_from);
    if (!time)
      throw InputError("--test-from {} is not a time; write it like 2024-03-01",
                       table::excerpt(split.test_from));
    return table::to_seconds(*time);
  }
  std::ranges::sort(times, std::greater());
  if (!split.test_days)
    return times[std::clamp<std::size_t>(std::lround(split.test_fraction * times.size()), 1, times.size()) -
                 1];
  // With dates alone, the last day is the last date: a trip exactly `test_days` old is for training.
  const auto is_test = [&](double time) {
    return times.front() - time < *split.test_days * table::to_seconds(table::kDay);
  };
  return *std::prev(std::partition_point(times.begin() + 1, times.end(), is_test));
}

std::string iso_time(double seconds) {
  return table::format_time(std::llround(seconds * 1000) * (table::kSecond / 1000));
}

}  // namespace

Json TripSplit::summary() const {
  return {{"train_trips", train_trips}, {"test_trips", test_trips}, {"test_from", iso_time(test_from)}};
}

TripSplit split_trips(const table::Sources& sources, const TripOptions& options,
                      const TripSplitOptions& split, const std::string& folder) {
  const SplitFolder files(folder);
  files.prepare(sources.paths(), FileKind::kTripSplit);

  TripSplit result;
  TimedRows rows = read_rows(sources, options, result.notes);
  const std::vector<double> starts = date_trips(rows.trips, options, result.notes);
  result.test_from = first_test_time(starts, split);
  const auto is_test = [&](double time) { return time >= result.test_from; };
  result.test_trips = std::ranges::count_if(starts, is_test);
  result.train_trips = starts.size() - result.test_trips;
  if (result.test_trips == 0 || result.train_trips == 0) {
    const auto [first, last] = std::ranges::minmax(starts);
    throw InputError("that leaves no {} trips, as trips start from {} to {}; choose a time between those",
                     result.test_trips == 0 ? "test" : "training", iso_time(first), iso_time(last));
  }

  BufferedFile train(files.train, FileKind::kTripSplit), test(files.test, FileKind::kTripSplit);
  train.text = test.text = rows.header + '\n';
  for (std::size_t row = 0; row < rows.trips.size(); ++row) {
    const double time = rows.trips.start_times[row];
    if (std::isnan(time)) continue;
    BufferedFile& file = is_test(time) ? test : train;
    file.text += text_at(rows.lines, row);
    file.end_line();
  }
  commit_together(test, train);
  return result;
}

}  // namespace onward
