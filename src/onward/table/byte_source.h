#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace onward::table {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Fills the buffer, or less of it at the end. Returns how much.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
};

// Refuses a decompression bomb: `packed` bytes that have given `unpacked`.
void check_expansion(std::size_t packed, std::size_t unpacked, const std::string& name_in_messages);

// The bytes of a file, or of standard input for "-": decompressed, and as UTF-8 if they are marked as UTF-16.
std::unique_ptr<ByteSource> open_bytes(const std::string& path, const std::string& name_in_messages);

}  // namespace onward::table
