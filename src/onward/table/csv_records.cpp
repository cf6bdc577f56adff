#include "onward/table/csv_records.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "onward/table/csv_writer.h"
#include "onward/table/limits.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// What may stand between a quoted field and its separator, as trim() drops it.
bool is_padding(char c, char separator) { return is_blank(c) && c != separator && c != '\n'; }

bool opens_field(std::string_view text, std::size_t quote, char separator) {
  while (quote > 0 && is_padding(text[quote - 1], separator)) --quote;
  return quote == 0 || text[quote - 1] == separator || text[quote - 1] == '\n';
}

bool closes_field(std::string_view text, std::size_t quote, char separator) {
  std::size_t next = quote + 1;
  while (next < text.size() && is_padding(text[next], separator)) ++next;
  return next == text.size() || text[next] == separator || text[next] == '\n';
}

// The next quote that is not doubled.
std::size_t lone_quote(std::string_view text, std::size_t from) {
  std::size_t quote = text.find('"', from);
  while (quote != kNowhere && quote + 1 < text.size() && text[quote + 1] == '"')
    quote = text.find('"', quote + 2);
  return quote;
}

std::string_view without_doubled_quotes(std::string_view field, RowBatch& batch) {
  if (field.find('"') == kNowhere) return field;
  std::string plain;
  for (std::size_t at = 0; at < field.size(); at += field[at] == '"' ? 2 : 1) plain += field[at];
  return batch.keep(plain);
}

constexpr std::size_t kBlock = 32;

// A bit for each byte of the block that is `wanted`.
std::uint32_t places_in_block(const char* block, char wanted) {
  constexpr std::uint64_t kOnes = 0x0101010101010101, kLow = kOnes * 0x7F;
  std::uint32_t places = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < kBlock; at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, block + at, sizeof bytes);
    bytes ^= kOnes * static_cast<unsigned char>(wanted);
    const std::uint64_t equal = ~(((bytes & kLow) + kLow) | bytes | kLow);
    places |= (equal >> 7) * 0x0102040810204080 >> 56 << at;
  }
  return places;
}

struct RecordEnd {
  std::size_t line_end;
  bool broken = false;  // By a quote that is not properly closed.
};

// Where the first record ends.
RecordEnd record_end(std::string_view text, char separator, bool more_follows) {
  std::size_t end = text.find('\n');
  for (std::size_t at = 0; (at = text.substr(0, end).find('"', at)) != kNowhere; ++at) {
    if (!opens_field(text, at, separator)) continue;
    at = lone_quote(text, at + 1);
    if (at == kNowhere && more_follows) return {kNowhere};
    if (at == kNowhere || !closes_field(text, at, separator)) return {end, true};
    if (at > end) end = text.find('\n', at);
  }
  return {end};
}

}  // namespace

CsvRecords::CsvRecords(std::string_view text, char separator, std::size_t first_line)
    : rest_(text),
      separator_(separator),
      has_quotes_(text.find('"') != kNowhere),
      has_apostrophes_(text.find('\'') != kNowhere),
      next_line_(first_line) {}

std::size_t CsvRecords::whole_records(std::string_view text, char separator) {
  std::size_t whole = 0;
  for (std::size_t quote = 0; (quote = text.find('"', whole)) != kNowhere;) {
    whole = text.rfind('\n', quote) + 1;
    const std::size_t end = record_end(text.substr(whole), separator, true).line_end;
    if (end == kNowhere) return whole;
    whole += end + 1;
  }
  return text.rfind('\n') + 1;
}

bool CsvRecords::next(RowBatch& batch) {
  if (rest_.empty()) return false;
  line_ = next_line_++;
  const RecordEnd end = has_quotes_ ? record_end(rest_, separator_, false) : RecordEnd{rest_.find('\n')};
  const std::string_view record = rest_.substr(0, end.line_end);
  rest_.remove_prefix(std::min(record.size() + 1, rest_.size()));
  // Many writers of tab-separated text know no quoting, so there such a quote is a character like any other.
  broken_ = end.broken && separator_ != '\t';
  if (has_quotes_) next_line_ += count_line_ends(record);
  const std::size_t first = batch.cells.size();
  const bool is_plain = !has_quotes_ && separator_ != ' ' && record.size() <= kMaxColumns;
  if (is_plain && rest_.size() >= kBlock && std::endian::native == std::endian::little) {
    split_by_blocks(record, batch);
  } else {
    split(record, has_quotes_ && !end.broken, batch);
  }
  if (has_apostrophes_) {
    for (std::string_view& cell : std::span(batch.cells).subspan(first)) {
      if (cell.find('\'') != kNowhere) cell = batch.keep(unescape_formulas(cell));
    }
  }
  return true;
}

// Quicker than a search for each separator in turn. It reads up to a block past the record.
void CsvRecords::split_by_blocks(std::string_view record, RowBatch& batch) const {
  const auto add = [&](std::size_t begin, std::size_t end) {
    const std::string_view field = trim({record.data() + begin, end - begin});
    batch.cells.emplace_back(field.data(), field.size());
  };
  std::size_t begin = 0;
  for (std::size_t block = 0; block < record.size(); block += kBlock) {
    std::uint32_t places = places_in_block(record.data() + block, separator_);
    if (record.size() - block < kBlock) places &= (1U << (record.size() - block)) - 1;
    for (; places != 0; places &= places - 1) {
      const std::size_t end = block + std::countr_zero(places);
      add(begin, end);
      begin = end + 1;
    }
  }
  add(begin, record.size());
}

void CsvRecords::split(std::string_view record, bool heed_quotes, RowBatch& batch) const {
  for (std::size_t fields = 0; fields <= kMaxColumns; ++fields) {
    if (separator_ == ' ') record = trim(record);
    std::size_t end = record.find(separator_);
    std::string_view field = trim(record.substr(0, end));
    if (heed_quotes && field.starts_with('"')) {
      const std::size_t open = field.data() - record.data(), close = lone_quote(record, open + 1);
      field = without_doubled_quotes(record.substr(open + 1, close - open - 1), batch);
      end = record.find(separator_, close);
    }
    batch.cells.emplace_back(field.data(), field.size());
    if (end == kNowhere) return;
    record.remove_prefix(end + 1);
  }
}

}  // namespace onward::table
