#pragma once

#include "onward/backend/device.h"
#include "onward/cli/command.h"
#include "onward/queries/options.h"
#include "onward/trips/trip_reader.h"
#include "onward/workflow/sessions.h"

// The groups of options that several commands take, as docs/commands.md lists them.
namespace onward::cli {

void add_compute_options(Command& command, Device& device);
void add_report_option(Command& command, std::string& path);

void add_log_options(Command& command, clicks::LogOptions& options);

struct ItemOptions {
  std::string path;
  sessions::ItemColumns columns;

  std::optional<workflow::ItemSource> source() const;
};
void add_item_options(Command& command, ItemOptions& options);

Option add_network_option(Command& command, std::string& path);
Option add_profile_option(Command& command, std::string& name);
void add_trip_options(Command& command, TripOptions& options);

}  // namespace onward::cli
