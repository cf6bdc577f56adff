#include "onward/trips/column_file.h"

#include <fmt/core.h>

#include <cmath>
#include <iterator>

#include "onward/base/buffered_file.h"
#include "onward/table/csv_writer.h"

namespace onward {

void write_columns(const std::string& path, const std::vector<TripColumn>& columns) {
  BufferedFile file(path);
  for (const TripColumn& column : columns)
    table::append_field(file.text += file.text.empty() ? "" : ",", column.name);
  file.end_line();
  for (std::size_t row = 0; row < std::get<Texts>(columns.front().values).size(); ++row) {
    for (const TripColumn& column : columns) {
      if (&column != columns.data()) file.text += ',';
      if (const auto* texts = std::get_if<Texts>(&column.values)) {
        table::append_field(file.text, text_at(*texts, row));
      } else if (const double number = std::get<0>(column.values)[row]; std::isfinite(number)) {
        fmt::format_to(std::back_inserter(file.text), "{}", number);
      }
    }
    file.end_line();
  }
  file.commit();
}

}  // namespace onward
