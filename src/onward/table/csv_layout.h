#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onward/table/wanted.h"

namespace onward::table {

// How separated text is laid out, judged from its first lines.
struct CsvLayout {
  char separator = ',';
  std::vector<std::string> columns;  // Empty names if there is no header.
  std::size_t header_line = 0;       // 0 if there is none.
  std::size_t first_row_line = 1;    // What stands above it is the header, a title or a comment.
  std::size_t found = 0;             // How many of the wanted columns the header names.

  std::vector<std::vector<std::string>> sample;  // The first rows below the header.
  double regularity = 0;                         // The share of them that have one field for each column.
};

// A line such as "# Exported on Monday". An id such as #1001 starts none.
bool is_comment(std::string_view line);

CsvLayout detect_layout(std::string_view head, std::span<const ColumnSpec> wanted);

}  // namespace onward::table
