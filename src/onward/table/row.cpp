#include "onward/table/row.h"

#define XXH_INLINE_ALL  // A call for each cell would take longer than its hash.
#include <xxhash.h>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "onward/table/text.h"

namespace onward::table {
namespace {

template <class T>
T load(std::string_view bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

double real_of(std::string_view bytes) {
  return bytes.size() == sizeof(float) ? load<float>(bytes) : load<double>(bytes);
}

bool strip_brackets(std::string_view& text) {
  for (const std::string_view pair : {"[]", "{}", "()"}) {
    if (!text.starts_with(pair[0]) || !text.ends_with(pair[1])) continue;
    text = trim(text.substr(1, text.size() - 2));
    return true;
  }
  return false;
}

// Where the quoted text at the start ends, after its closing quote. 0 if it is not closed.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 0;
}

}  // namespace

std::string Row::place() const { return fmt::format("{}, {} {}", file_, batch_.unit, line_); }

std::string_view Row::spell(const Column& column) const {
  const std::string_view bytes = cells_[column.position];
  if (bytes.empty()) return {};
  if (column.type != CellType::kReal) return batch_.keep(format_time(load<Time>(bytes)));
  return batch_.keep(bytes.size() == sizeof(float) ? format_real(load<float>(bytes))
                                                   : format_real(load<double>(bytes)));
}

// pandas makes floats of whole numbers if one is missing, and large ones then run together.
void Row::check_digits(const Column& column) const {
  const std::string_view bytes = cells_[column.position];
  if (std::abs(real_of(bytes)) <= (bytes.size() == sizeof(float) ? 0x1p24 : 0x1p53)) return;
  throw InputError("{}: {} holds floats too large to keep their last digits; load it as text or as Int64",
                   place(), column.name);
}

Time Row::stored_time(const Column& column) const {
  const std::string_view bytes = cells_[column.position];
  return bytes.empty() ? kNotATime : load<Time>(bytes);
}

[[gnu::flatten]] std::uint64_t Row::fingerprint(std::span<const Column> columns) const {
  std::uint64_t sum = 0;
  for (const Column& column : columns) {
    const std::string_view cell = cells_[column.position];
    if (!cell.empty()) sum += XXH3_64bits(cell.data(), cell.size()) * (column.name_hash | 1);
  }
  return sum;
}

double Row::number(const Column& column) const {
  if (const std::string_view bytes = cells_[column.position];
      column.type == CellType::kReal && !bytes.empty()) {
    if (std::isfinite(real_of(bytes))) return real_of(bytes);
  }
  const std::string_view cell = text(column);
  if (const auto value = parse_number(cell, column.decimal_mark)) return *value;
  if (column.decimal_mark == DecimalMark::kUnknown && parse_number(cell, DecimalMark::kComma)) {
    throw InputError(
        "{}: {} {} could have a decimal or a thousands comma; write it with a decimal point only", place(),
        column.name, excerpt(cell));
  }
  reject(column, "is not a number");
}

void Row::list(const Column& column, std::vector<std::string_view>& ids) const {
  ids.clear();
  std::string_view rest = trim(text(column));
  const bool bracketed = strip_brackets(rest);
  // Commas part the ids unless they stand inside ids that spaces part.
  const bool by_comma =
      bracketed || rest.find(' ') == std::string_view::npos || rest.find(", ") != std::string_view::npos;
  const auto parts = [&](char c) { return is_blank(c) || (by_comma && c == ','); };
  while (!rest.empty()) {
    const bool quoted = bracketed && (rest[0] == '"' || rest[0] == '\'');
    const std::size_t length =
        quoted ? quoted_length(rest) : std::find_if(rest.begin(), rest.end(), parts) - rest.begin();
    if (quoted && length == 0) reject(column, "has a quote that is not closed");
    std::string_view id = quoted ? rest.substr(1, length - 2) : rest.substr(0, length);
    if (quoted && id.find('\\') != std::string_view::npos) {
      const auto unescaped = nlohmann::json::parse(rest.substr(0, length), nullptr, false);
      if (unescaped.is_string()) id = batch_.keep(unescaped.get_ref<const std::string&>());
    }
    check_length(column, id);
    if (!id.empty() && !(bracketed && !quoted && id == "null")) ids.push_back(id);
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void Row::reject(const Column& column, std::string_view why) const {
  const std::string_view cell = column.type == CellType::kText ? cells_[column.position] : spell(column);
  if (cell.empty()) throw BadRow("{} is empty", column.name);
  throw BadRow("{} {} {}", column.name, excerpt(cell), why);
}

// Skipping such rows would lose exactly the ids with accents, so this stops the run.
void Row::check_utf8(const Column& column, std::string_view cell) const {
  if (is_utf8(cell)) return;
  throw InputError("{}: {} {} is not UTF-8; save the file as UTF-8", place(), column.name, excerpt(cell));
}

void Row::reject_id(const Column& column, std::string_view id) const {
  reject(column, fmt::format("has an id of {} bytes, and the limit is {}", id.size(), kMaxIdBytes));
}

}  // namespace onward::table
