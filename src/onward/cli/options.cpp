#include "onward/cli/options.h"

namespace onward::cli {

void add_compute_options(Command& command, Device& device) {
  command.threads_option();
  command.options(queries::fields_of(device));
}

void add_report_option(Command& command, std::string& path) {
  command.option("--report", path, "Also write the results as one self-contained web page, FILE.html");
}

void add_log_options(Command& command, clicks::LogOptions& options) {
  command.options(queries::fields_of(options));
}

std::optional<workflow::ItemSource> ItemOptions::source() const {
  if (path.empty()) return std::nullopt;
  return workflow::ItemSource{path, columns};
}

void add_item_options(Command& command, ItemOptions& options) {
  const Option table = command.option("--items", options.path, "A table of the items' titles and categories");
  for (Option column : command.options(queries::fields_of(options.columns))) column.needs(table);
}

Option add_network_option(Command& command, std::string& path) {
  return command.option("--network", path,
                        "A network folder, OpenStreetMap file (PBF or XML), GraphML file or route model");
}

void add_trip_options(Command& command, TripOptions& options) {
  command.options(queries::fields_of(options));
}

}  // namespace onward::cli
