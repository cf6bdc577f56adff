#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <filesystem>

#include "onward/base/parallel.h"
#include "onward/clicks/audit.h"
#include "onward/clicks/huge_pages.h"
#include "onward/clicks/numbering.h"
#include "onward/clicks/readers.h"
#include "onward/table/table.h"
#include "onward/table/text.h"

namespace onward::clicks {
namespace {

std::size_t end_of_id(std::string_view line, std::size_t at, char separator) {
  // Eight bytes at a time, since a loop over bytes guesses the end of nearly every id wrong.
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (; separator == ' ' && std::endian::native == std::endian::little && at + 8 <= line.size(); at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, line.data() + at, sizeof bytes);
    const std::uint64_t blanks = (bytes - kOnes * (' ' + 1)) & ~bytes & kOnes * 0x80;
    if (blanks != 0) return at + std::countr_zero(blanks) / 8;
  }
  while (at < line.size() && static_cast<unsigned char>(line[at]) > ' ' && line[at] != separator) ++at;
  return at;
}

// The sessions of one batch.
struct alignas(64) LineBatch {
  Jagged<Numbering::Id> sessions;
  std::vector<std::size_t> lines;
  std::vector<Index> items;
  std::size_t without_item = 0;

  void read(const table::Row& row, const table::Column& column, char separator,
            const Placeholders& placeholders) {
    std::vector<Numbering::Id>& ids = sessions.values;
    ids.erase(ids.begin() + sessions.offsets.back(), ids.end());  // What a bad row left.
    const std::string_view line = row.text(column);
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
      end = end_of_id(line, start, separator);
      if (end == start) continue;
      const std::string_view id(line.data() + start, end - start);
      row.check_length(column, id);
      if (placeholders.is_no_item(id)) {
        ++without_item;
      } else {
        ids.emplace_back(id);
      }
    }
    if (ids.size() == sessions.offsets.back()) return;
    sessions.end_row();
    lines.push_back(row.line());
  }
};

class LineReader : public Reader {
 public:
  explicit LineReader(const LogOptions& options)
      : tolerance_(tolerance_of(options)), ranks_(*options.ranks), placeholders_(options) {
    log_.share.ranks = options.ranks;
    if (!options.types.empty()) throw InputError("sessions as lines have no event types; leave out --types");
  }

  void read(table::TextStream text) override {
    std::string_view head = text.head();
    const std::size_t comments = skip_comments(head);
    const char separator = separator_of_ids(head);
    const std::string name = text.name();
    if (log_.sessions.empty()) make_room_for(text.path());
    table::Table table(name, table::line_source(std::move(text)));
    table.set_tolerance(tolerance_);
    const table::Column column{0, "the session"};
    const std::size_t earlier_lines = last_line_;
    std::vector<LineBatch> batches(thread_count());
    table.scan(
        [&](std::size_t worker, const table::Row& row) {
          if (row.line() > comments) batches[worker].read(row, column, separator, placeholders_);
        },
        {[&](std::size_t worker) { number_items(batches[worker]); },
         [&](std::size_t worker) { store(batches[worker], earlier_lines); }});
    log_.reading.bad_rows += table.bad_rows();
    for (const LineBatch& batch : batches) log_.reading.rows_without_item += batch.without_item;
  }

  void read_arrow(const table::Source& source) override {
    throw InputError("{} is a table, so it cannot be read as lines; leave out --format", source.name());
  }

  Texts finish(Log& log) override {
    log = std::move(log_);
    return std::move(items_).release();
  }

 private:
  // A generous guess costs nothing until it is used, and spares the copies of growing step by step.
  void make_room_for(const std::string& path) {
    std::error_code unknown;
    const std::size_t bytes = std::min<std::size_t>(std::filesystem::file_size(path, unknown), 1 << 28);
    if (unknown) return;
    reserve_huge(log_.sessions.values, bytes / 3);
    log_.sessions.offsets.reserve(bytes / 12);
    log_.names.values.reserve(bytes / 2);
    log_.names.offsets.reserve(bytes / 12);
  }

  void number_items(LineBatch& batch) {
    items_.add(std::span(batch.sessions.values).first(batch.sessions.offsets.back()), batch.items);
  }

  void store(LineBatch& batch, std::size_t earlier_lines) {
    const std::size_t ranks = ranks_.count(), mine = ranks_.mine();
    for (std::size_t i = 0; i < batch.lines.size(); ++i) {
      last_line_ = earlier_lines + batch.lines[i];
      if (ranks > 1) {
        if (sessions_seen_++ % ranks != mine) continue;
        log_.ends.push_back(static_cast<table::Time>(last_line_));
      }
      log_.sessions.add_row(
          std::span(batch.items).subspan(batch.sessions.offsets[i], batch.sessions[i].size()));
      const fmt::format_int name(last_line_);
      log_.names.add_row({name.data(), name.size()});
    }
    batch.sessions.clear();
    batch.lines.clear();
  }

  table::Tolerance tolerance_;
  const Ranks& ranks_;
  Placeholders placeholders_;
  Numbering items_;
  Log log_;
  std::size_t sessions_seen_ = 0;
  std::size_t last_line_ = 0;  // Line numbers run on through the files, so that no two sessions share a name.
};

}  // namespace

std::unique_ptr<Reader> line_reader(const LogOptions& options) {
  return std::make_unique<LineReader>(options);
}

}  // namespace onward::clicks
