#include "onward/cli/options.h"

#include "onward/network/profile.h"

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
  const Option table =
      command.option("--items", options.path,
                     "The catalogue: a table of the items' titles, categories and other attributes");
  for (Option column : command.options(queries::fields_of(options.columns))) column.needs(table);
}

Option add_network_option(Command& command, std::string& path) {
  return command.option("--network", path,
                        "A network folder, OpenStreetMap file (PBF or XML), GraphML file or route model");
}

Option add_profile_option(Command& command, std::string& name) {
  std::vector<std::string> names;
  for (const Profile* profile : kProfiles) names.emplace_back(profile->name);
  return command
      .option("--profile", name,
              "Whose roads and turns to take from the map (default: car, or the network's own)")
      .choices(names);
}

void add_trip_options(Command& command, TripOptions& options) {
  command.options(queries::fields_of(options));
}

}  // namespace onward::cli
