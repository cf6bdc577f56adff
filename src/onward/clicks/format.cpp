// Tells the two forms of a log apart.

#include <algorithm>
#include <set>

#include "onward/clicks/columns.h"
#include "onward/clicks/readers.h"
#include "onward/table/csv_layout.h"
#include "onward/table/text.h"

namespace onward::clicks {
namespace {

using table::CsvLayout;

bool has_known_header(const CsvLayout& layout) {
  if (layout.found == 0) return false;
  if (layout.columns.size() == 1) return layout.header_line == 1;
  return layout.separator != ' ' || (layout.found > 1 && layout.regularity > 0.9);
}

// Sessions of equal length look like a table too. Events show by a column that items would not make:
// one of times, or one of session ids, each of which stands beside different items in one run of rows.
bool has_event_column(const CsvLayout& layout) {
  const std::size_t width = layout.columns.size();
  std::vector<std::vector<std::string_view>> columns(width);
  for (const auto& row : layout.sample) {
    for (std::size_t i = 0; i < width && row.size() == width; ++i) columns[i].push_back(row[i]);
  }
  const auto holds_times = [](const auto& column) {
    return std::all_of(column.begin(), column.end(), table::is_recent_time);
  };
  const std::size_t of_times = std::count_if(columns.begin(), columns.end(), holds_times);
  if (of_times > 0 && of_times < width) return true;

  const std::vector<std::string_view>& first = columns[0];
  std::size_t runs = 0;
  for (std::size_t row = 0; row < first.size(); ++row)
    runs += row == 0 || first[row] != first[row - 1] ? 1 : 0;
  const bool grouped =
      runs == std::set(first.begin(), first.end()).size() && runs >= 5 && 3 * runs <= 2 * first.size();
  const bool varied =
      4 * std::set(layout.sample.begin(), layout.sample.end()).size() >= 3 * layout.sample.size();
  return width <= 4 && grouped && varied;
}

bool could_be_table(const CsvLayout& layout) {
  if (layout.columns.size() < 2 || layout.regularity <= 0.9) return false;
  if (layout.separator != ' ') return true;
  return layout.sample.size() > 1 &&
         (has_event_column(layout) || (layout.header_line > 0 && layout.sample.size() > 4));
}

}  // namespace

std::size_t skip_comments(std::string_view& head) {
  std::size_t lines = 0;
  for (std::string_view rest = head; !rest.empty(); head = rest, ++lines) {
    const std::string_view line = table::trim(table::take_until(rest, '\n'));
    if (!line.empty() && !table::is_comment(line)) break;
  }
  return lines;
}

char separator_of_ids(std::string_view head) {
  for (const char separator : {',', ';', '|'}) {
    std::size_t lines = 0, parted = 0;
    bool spaced = false;
    for (std::string_view rest = head; !rest.empty() && lines < 100 && !spaced; ++lines) {
      std::string_view line = table::take_until(rest, '\n');
      parted += line.find(separator) == std::string_view::npos ? 0 : 1;
      while (!line.empty())
        spaced |=
            table::trim(table::take_until(line, separator)).find_first_of(" \t") != std::string_view::npos;
    }
    if (!spaced && 4 * parted > lines) return separator;
  }
  return ' ';
}

bool holds_lines(const table::TextStream& text, const LogOptions& options) {
  if (!options.format.empty()) return options.format == "lines";
  const bool names_columns =
      !(options.session + options.item + options.user + options.order + options.type).empty();
  if (names_columns || table::is_json(text.head())) return false;

  const CsvLayout layout = table::detect_layout(text.head(), wanted_columns(options));
  if (has_known_header(layout)) return false;
  std::string_view head = text.head();
  skip_comments(head);
  if (!could_be_table(layout) && separator_of_ids(head) == ' ') return true;
  head = table::trim(head);
  throw InputError(
      "{} starts with {} and has no header with a usual name, so it could hold an event a row or a session a "
      "line. Say which with --format events and the columns' names or positions, as in --session 1 --time 2 "
      "--item 3, or with --format lines",
      text.name(), table::excerpt(table::trim(table::take_until(head, '\n'))));
}

}  // namespace onward::clicks
