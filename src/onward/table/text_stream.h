#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "onward/table/byte_source.h"

namespace onward::table {

// A text file, or standard input for "-", as UTF-8 with no byte-order mark. It may be in gzip, zstd or bzip2.
// Lines end in \n or \r\n. A file that is not text is refused.
class TextStream {
 public:
  explicit TextStream(std::string path);

  const std::string& path() const { return path_; }
  // What messages call it.
  const std::string& name() const { return name_; }

  // The first lines, from which to tell the format. Empty once reading has begun.
  std::string_view head() const;

  // Appends about `bytes` more. Returns false at the end, when there was nothing to append.
  bool append_to(std::string& text, std::size_t bytes = kChunkBytes);

  // All the text that is left, for parsers that need it whole. Refuses more than `max_bytes`.
  std::string read_all(std::size_t max_bytes = std::size_t{4} << 30);

  // Small enough to stay in a core's cache together with what is parsed from it.
  static constexpr std::size_t kChunkBytes = 128 << 10;

 private:
  bool append_from_source(std::string& text, std::size_t bytes);
  void refuse_binary() const;

  std::string path_, name_;
  std::unique_ptr<ByteSource> source_;
  std::string head_;
  bool ended_ = false;
};

}  // namespace onward::table
