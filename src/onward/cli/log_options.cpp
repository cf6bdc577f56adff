#include "onward/cli/log_options.h"

#include "onward/cli/terminal.h"

namespace onward::cli {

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
  command.option("--types", options.types, "The event types to use, such as view,cart (default: all)");
  command.option("--min-count", options.min_count, "Leave out items with fewer clicks").range(1, 1e9);
  command.option("--max-bad-rows", options.max_bad_rows, "Bad rows that a file may have (default: 5 or 1%)")
      .range(0, 1e15);
}

clicks::Log read_log_aloud(const std::vector<std::string>& paths, const clicks::LogOptions& options) {
  clicks::Log log = clicks::read_log(paths, options);
  for (const std::string& line : log.notes()) note(line);
  return log;
}

}  // namespace onward::cli
