#include "onward/match/split_trips.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/buffered_file.h"
#include "onward/base/output_file.h"
#include "onward/match/gps_table.h"
#include "onward/match/open_trips.h"
#include "onward/network/folder.h"
#include "onward/table/csv_writer.h"
#include "onward/table/text.h"

namespace onward {
namespace {

// Rows of CSV, grouped into trips.
struct TimedRows {
  std::string header;
  Texts trips;  // The lines of each, without the last line end.
  std::vector<double> times;
};

table::BadRows add_matched(table::Table& table, const TripOptions& options, TimedRows& rows) {
  const TripColumns columns(table, options);
  if (!columns.time)
    throw InputError("{} has no start_time to split by; name its column with --time", table.name());
  std::vector<table::Column> all;
  std::vector<bool> is_id;  // Any other column may hold free text.
  std::string header, last_id;
  for (std::size_t i = 0; i < table.column_names().size(); ++i) {
    all.push_back(table.column(i));
    is_id.push_back(i == columns.edges.position || (columns.id && i == columns.id->position) ||
                    table::fold(all[i].name).ends_with("id"));
    table::append_label(header += i > 0 ? "," : "", i == columns.time->position ? "start_time" : all[i].name);
  }
  if (!rows.header.empty() && header != rows.header) {
    throw InputError("{} has other columns than the files before it; split it on its own", table.name());
  }
  rows.header = header;
  table.set_tolerance({options.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    const double time = table::to_seconds((*columns.times)(row));
    const std::string id = columns.id_of(row);
    const bool continues = id == last_id;
    std::string line = continues ? "\n" : "";
    for (const table::Column& column : all) {
      if (column.position > 0) line += ',';
      (is_id[column.position] ? table::append_field : table::append_label)(
          line, column.position == columns.time->position ? format_seconds(time) : row.text(column));
    }
    if (continues) rows.trips.offsets.pop_back();
    if (!continues) rows.times.push_back(time);
    rows.trips.add_row(line);
    last_id = id;
  });
  return table.bad_rows();
}

void add_traces(const Traces& traces, TimedRows& rows) {
  if (!rows.header.empty())
    throw InputError("some files hold matched trips and some GPS; split each kind on its own");
  rows.header = "trip_id,time,geometry";
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const auto fixes = traces.fixes[i];
    if (fixes.empty()) continue;
    if (std::isnan(fixes[0].time)) {
      throw InputError("trace {} has no time to split by; name its column with --time",
                       table::excerpt(traces.id(i)));
    }
    std::vector<LonLat> places;
    std::string line, times;
    for (const Fix& fix : fixes) {
      places.push_back(fix.place);
      times += (times.empty() ? '[' : ',') + format_seconds(fix.time);
    }
    table::append_field(line, traces.id(i));
    table::append_field(line += ',',
                        std::isnan(fixes.back().time) ? format_seconds(fixes[0].time) : times + ']');
    table::append_field(line += ',', to_wkt(places));
    rows.trips.add_row(line);
    rows.times.push_back(fixes[0].time);
  }
}

TimedRows read_rows(const table::Sources& sources, const TripOptions& options,
                    std::vector<std::string>& notes) {
  sources.refuse_repeats();
  TimedRows rows;
  TraceReader raw(options);
  table::BadRows bad;
  for (const table::Source& source : sources) {
    table::Table table = open_trip_table(source, options);
    if (TripColumns::holds_trips(table, options)) {
      bad += add_matched(table, options, rows);
    } else {
      raw.read(table, file_stem(source.path()));
    }
  }
  const TraceInput gps = std::move(raw).finish();
  if (gps.traces.size() > 0) add_traces(gps.traces, rows);
  notes = gps.traces.size() > 0 ? gps.counts.notes() : bad.notes();
  if (rows.times.empty()) throw InputError("there are no trips to split");
  return rows;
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
  if (split.test_days) return times.front() - *split.test_days * table::to_seconds(table::kDay);
  return times[std::clamp<std::size_t>(std::lround(split.test_fraction * times.size()), 1, times.size()) - 1];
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
  const std::string train_path = folder + "/train.csv", test_path = folder + "/test.csv";
  create_folder(folder);
  check_output(train_path, sources.paths());
  check_output(test_path, sources.paths());

  TripSplit result;
  const TimedRows rows = read_rows(sources, options, result.notes);
  result.test_from = first_test_time(rows.times, split);
  const auto is_test = [&](double time) { return time >= result.test_from; };
  result.test_trips = std::ranges::count_if(rows.times, is_test);
  result.train_trips = rows.times.size() - result.test_trips;
  if (result.test_trips == 0 || result.train_trips == 0) {
    const auto [first, last] = std::ranges::minmax(rows.times);
    throw InputError("that leaves no {} trips, as trips start from {} to {}; choose a time between those",
                     result.test_trips == 0 ? "test" : "training", iso_time(first), iso_time(last));
  }

  BufferedFile train(train_path), test(test_path);
  train.text = test.text = rows.header + '\n';
  for (std::size_t i = 0; i < rows.times.size(); ++i) {
    BufferedFile& file = is_test(rows.times[i]) ? test : train;
    file.text += text_at(rows.trips, i);
    file.end_line();
  }
  commit_together(train, test);
  return result;
}

}  // namespace onward
