#include "onward/table/csv_layout.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "onward/table/csv_records.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

constexpr std::size_t kSampleRecords = 100, kMaxTitleRecords = 30;

using Fields = std::vector<std::string>;

struct Sample {
  std::vector<Fields> records;
  std::vector<std::size_t> lines;
  std::size_t comments = 0;  // At the top.
};

Sample first_records(std::string_view head, char separator) {
  Sample sample;
  RowBatch batch;
  for (CsvRecords records(head, separator);
       sample.lines.size() < sample.comments + kSampleRecords && records.next(batch);) {
    if (std::any_of(batch.cells.begin(), batch.cells.end(), [](auto cell) { return !cell.empty(); })) {
      if (sample.comments == sample.lines.size() && is_comment(batch.cells[0])) ++sample.comments;
      sample.records.emplace_back(batch.cells.begin(), batch.cells.end());
      sample.lines.push_back(records.line());
    }
    batch.clear_rows();
  }
  return sample;
}

// A number, date or time, as opposed to a name such as 2nd_item.
bool is_value(std::string_view field) {
  consume(field, "-");
  if (field.empty() || !is_digit(field[0])) return false;
  const std::size_t after = field.find_first_not_of("0123456789");
  return after == std::string_view::npos ||
         std::string_view(".,-/:").find(field[after]) != std::string_view::npos;
}

bool could_be_header(const Fields& fields) { return std::none_of(fields.begin(), fields.end(), is_value); }

std::size_t usual_width(std::span<const Fields> records) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = 0;
  for (const Fields& fields : records) {
    if (++counts[fields.size()] > counts[usual]) usual = fields.size();
  }
  return usual;
}

// The record that names the most wanted columns, and how many.
std::pair<std::size_t, std::size_t> header_by_names(std::span<const Fields> records, std::size_t comments,
                                                    std::span<const ColumnSpec> wanted) {
  std::pair<std::size_t, std::size_t> best{records.size(), 0};
  // Of the comments only the last can be the header, as NumPy writes it.
  for (std::size_t i = std::max<std::size_t>(comments, 1) - 1;
       i < std::min(records.size(), comments + kMaxTitleRecords); ++i) {
    const auto values = std::count_if(records[i].begin(), records[i].end(), is_value);
    if (2 * values >= std::ssize(records[i])) continue;
    const std::size_t found = count_found(wanted, records[i]);
    if (found > best.second && (values == 0 || found > 1)) best = {i, found};
  }
  return best;
}

// Without a known name, a header shows by a word above a column of numbers.
std::size_t header_by_shape(std::span<const Fields> records) {
  const std::size_t width = usual_width(records);
  const auto is_full = [&](const Fields& fields) {
    return fields.size() == width && 2 * std::count(fields.begin(), fields.end(), "") < std::ssize(fields);
  };
  const auto first = std::find_if(records.begin(), records.end(), is_full);
  if (width < 2 || records.end() - first < 2 || !could_be_header(*first)) return records.size();
  for (std::size_t column = 0; column < width; ++column) {
    const auto has_value = [&](const Fields& fields) {
      return fields.size() != width || is_value(fields[column]);
    };
    if (!means_missing((*first)[column]) && std::all_of(first + 1, records.end(), has_value)) {
      return first - records.begin();
    }
  }
  return records.size();
}

CsvLayout layout_with(char separator, std::string_view head, std::span<const ColumnSpec> wanted) {
  auto [records, lines, comments] = first_records(head, separator);
  auto [header, found] = header_by_names(records, comments, wanted);
  if (found == 0) header = comments + header_by_shape(std::span(records).subspan(comments));

  CsvLayout layout;
  layout.separator = separator;
  layout.found = found;
  const bool has_header = header < records.size();
  std::size_t above = has_header ? header + 1 : comments;
  if (has_header) {
    layout.columns = records[header];
    layout.header_line = lines[header];
  } else {
    layout.columns.resize(usual_width(std::span(records).subspan(comments)));
    const auto is_title = [](const Fields& fields) {
      return fields.size() == 1 && fields[0].find(' ') != std::string::npos;
    };
    while (layout.columns.size() > 1 && is_title(records[above])) ++above;
  }
  if (above > 0) layout.first_row_line = lines[above - 1] + 1;
  records.erase(records.begin(), records.begin() + above);
  const auto fits = [&](const Fields& fields) { return fields.size() == layout.columns.size(); };
  const double fitting = std::count_if(records.begin(), records.end(), fits);
  layout.regularity = records.empty() ? 1 : fitting / records.size();
  layout.sample = std::move(records);
  return layout;
}

auto merit(const CsvLayout& layout) {
  const bool several = layout.columns.size() > 1;
  if (layout.separator != ' ') return std::tuple(layout.found, several ? 2 : 0, layout.regularity);
  // Titles, times and lists hold spaces too, so it takes more to believe in them.
  const bool convincing = layout.found > 1 && layout.regularity > 0.9;
  return std::tuple(convincing ? layout.found : 0, several ? 1 : 0, layout.regularity);
}

}  // namespace

bool is_comment(std::string_view line) {
  const std::string_view sign = take_until(line, ' ');
  return sign == "//" || sign == "%" || sign == "--" ||
         (!sign.empty() && sign.find_first_not_of('#') == sign.npos);
}

CsvLayout detect_layout(std::string_view head, std::span<const ColumnSpec> wanted) {
  // A comma comes late, since it is the likeliest to stand inside values.
  CsvLayout best = layout_with('\t', head, wanted);
  for (const char separator : {';', '|', ',', ' '}) {
    if (head.find(separator) == std::string_view::npos) continue;
    if (CsvLayout other = layout_with(separator, head, wanted); merit(other) > merit(best))
      best = std::move(other);
  }
  return best;
}

}  // namespace onward::table
