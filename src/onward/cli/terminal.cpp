#include "onward/cli/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "onward/cli/job.h"

namespace onward::cli {

std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char c : text) {
    shown += std::iscntrl(c) ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return shown;
}

// A log that cannot be written must not stop the work, so this does not throw as fmt::print would.
void note(std::string_view message) {
  if (job().leads()) std::fprintf(stderr, "%s\n", printable(message).c_str());
}

Monitor& notes() {
  static struct : Monitor {
    void on_note(const std::string& message) override { note(message); }
  } printer;
  return printer;
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], printable(row[i]).size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:{}}", printable(row[i]), widths[i] + 2);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace onward::cli
