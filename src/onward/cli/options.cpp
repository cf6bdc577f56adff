#include "onward/cli/options.h"

namespace onward::cli {

void add_compute_options(Command& command, Device& device) {
  command.threads_option();
  command.option("--device", device.name, "Where to compute").choices({"cpu", "cuda"});
  command
      .option("--precision", device.precision,
              "Of matrix products; auto trains in bf16 if the processor has it")
      .choices({"auto", "fp32", "bf16"});
}

void add_report_option(Command& command, std::string& path) {
  command.option("--report", path, "Also write the results as one self-contained web page, FILE.html");
}

void add_log_options(Command& command, clicks::LogOptions& options) {
  command
      .option("--format", options.format, "A session a line, or an event a row (default: as the file shows)")
      .choices({"lines", "events"});
  const Option session =
      command.option("--session", options.session, "The session column, by name or by position from 1");
  command.option("--item", options.item, "The item column");
  command.option("--time", options.time, "The time column, or none to keep the order of the rows");
  command.option("--time-format", options.time_format, "How dates are written, such as %d/%m/%Y");
  command.option("--order", options.order, "A column of numbers that orders clicks of the same time");
  command.option("--user", options.user, "A user column to cut sessions from").excludes(session);
  command.option("--gap", options.gap_minutes, "Minutes of silence that end a user's session")
      .range(0.001, 1e8);
  command.option("--type-column", options.type, "The event type column");
  command.option("--types", options.types, "The event types to use, such as view,cart (default: all)")
      .one_value_at_a_time();
  command.option("--copies", options.copies, "Whether rows with the same session, item and time all count")
      .choices({"keep", "drop"});
  command.option("--row-order", options.row_order, "How the rows of clicks with the same time run")
      .choices({"oldest-first", "newest-first"});
  command.option("--missing", options.missing, "An id that stands for no item, session or user")
      .one_value_at_a_time();
  command.option("--real", options.real, "An id that only looks like a placeholder").one_value_at_a_time();
  command.option("--min-count", options.min_count, "Leave out items with fewer clicks").range(1, 1e9);
  command.option("--max-bad-rows", options.max_bad_rows, "Bad rows that a file may have (default: 5 or 1%)")
      .range(0, 1e15);
}

std::optional<workflow::ItemSource> ItemOptions::source() const {
  if (path.empty()) return std::nullopt;
  return workflow::ItemSource{path, columns};
}

void add_item_options(Command& command, ItemOptions& options) {
  const Option table = command.option("--items", options.path, "A table of the items' titles and categories");
  command.option("--id-column", options.columns.id, "Its id column, by name or position").needs(table);
  command.option("--title-column", options.columns.title, "Its title column").needs(table);
  command.option("--category-column", options.columns.category, "Its category column").needs(table);
}

Option add_network_option(Command& command, std::string& path) {
  return command.option("--network", path,
                        "A network folder, OpenStreetMap file (PBF or XML) or GraphML file");
}

void add_trip_options(Command& command, TripOptions& options) {
  command.option("--trip", options.trip, "The column of trip ids. Columns go by name, or by position from 1");
  command.option("--edges", options.edges, "The column of a matched trip's edges");
  command.option("--vehicle", options.vehicle, "The column of vehicle ids, whose logs are cut into trips");
  command.option("--lon", options.lon, "The column of longitudes");
  command.option("--lat", options.lat, "The column of latitudes");
  command.option("--geometry", options.geometry, "The column of WKT or [[lon, lat], ...] lines");
  command.option("--time", options.time, "The column of times");
  command.option("--time-format", options.time_format, "How times are spelled, such as %d/%m/%Y");
  command
      .option("--cut-minutes", options.cut_minutes,
              "Cut GPS at stops and gaps this long (default: 10, and only without trip ids)")
      .range(0.1, 1e9);
  command.option("--max-bad-rows", options.max_bad_rows, "Bad rows to skip in a file before giving up");
}

}  // namespace onward::cli
