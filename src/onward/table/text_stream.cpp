#include "onward/table/text_stream.h"

#include <filesystem>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/file_kind.h"
#include "onward/table/limits.h"
#include "onward/table/text.h"

namespace onward::table {

TextStream::TextStream(std::string path)
    : path_(std::move(path)),
      name_(path_ == "-" ? "standard input" : path_),
      source_(open_bytes(path_, name_)) {
  append_from_source(head_, kChunkBytes);
  refuse_binary();
  while (!ended_ && count_line_ends(head_) < 4 && head_.size() < kMaxRowBytes) {
    append_from_source(head_, head_.size());
  }
  if (head_.starts_with("\xEF\xBB\xBF")) head_.erase(0, 3);
}

std::string_view TextStream::head() const {
  return std::string_view(head_).substr(0, ended_ ? std::string::npos : head_.rfind('\n'));
}

bool TextStream::append_to(std::string& text, std::size_t bytes) {
  if (head_.empty()) return append_from_source(text, bytes);
  text += std::exchange(head_, {});
  return true;
}

std::string TextStream::read_all(std::size_t max_bytes) {
  const auto check = [&](std::size_t bytes) {
    if (bytes > max_bytes)
      throw InputError("{} holds more than {} MiB of text, the limit; split it", name_, max_bytes >> 20);
  };
  if (std::error_code absent; std::filesystem::is_regular_file(path_, absent))
    check(std::filesystem::file_size(path_));
  std::string text;
  while (append_to(text)) check(text.size());
  return text;
}

bool TextStream::append_from_source(std::string& text, std::size_t bytes) {
  const std::size_t start = text.size();
  for (std::size_t wanted = bytes; !ended_; wanted = 1) {
    const std::size_t had = text.size();
    text.resize(had + wanted);
    text.resize(had + source_->read(text.data() + had, wanted));
    ended_ = text.size() < had + wanted;
    if (!text.ends_with('\r') || text.size() > start + 2 * bytes) break;  // Keeps \r\n in one piece.
  }
  for (std::size_t at = text.find('\r', start); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text.size() > start;
}

void TextStream::refuse_binary() const {
  using std::string_view_literals::operator""sv;
  static constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {"\0\0\x27\x0A"sv,
       "a shapefile; convert it with: ogr2ogr -f CSV -lco GEOMETRY=AS_WKT -t_srs EPSG:4326 out.csv {0}"},
      {"SQLite format 3",
       "a GeoPackage or another SQLite database; convert a layer with: ogr2ogr -f CSV -lco GEOMETRY=AS_WKT "
       "-t_srs EPSG:4326 out.csv {0} LAYER"},
      {"ARROW1",
       "a Feather file; convert it with: python -c \"import pandas, sys; "
       "pandas.read_feather(sys.argv[1]).to_csv('out.csv', index=False)\" {0}"},
      {"PAR1\x15", "a Parquet file; export it as CSV or JSON Lines"},
      {"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
      {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
      {"\xFD\x37zXZ", "compressed with xz; unpack it, or use gzip or zstd"},
      {"\x80\x04\x95", "a Python pickle; export it as CSV or JSON Lines"},
  };
  for (const auto& [magic, kind] : kKinds) {
    if (head_.starts_with(magic)) throw InputError("{} is {}", name_, fmt::format(fmt::runtime(kind), name_));
  }
  const std::string_view start = std::string_view(head_).substr(0, 4096);
  if (starts_as_model(start)) throw InputError("{} is a model, not a table", name_);
  const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < 0x1A); };
  if (std::count_if(start.begin(), start.end(), is_control) > std::ssize(start) / 20) {
    throw InputError("{} is not a text file in UTF-8; save it as one", name_);
  }
}

}  // namespace onward::table
