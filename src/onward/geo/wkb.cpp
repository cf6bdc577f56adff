#include "onward/geo/wkb.h"

#include <bit>
#include <charconv>

#include "onward/table/text.h"

namespace onward {
namespace {

constexpr std::uint64_t kPoint = 1, kLineString = 2, kMultiLineString = 5;

class WkbScanner {
 public:
  WkbScanner(std::string_view hex, Jagged<LonLat>& lines) : rest_(hex), lines_(lines) {}

  std::optional<Geometry> scan() {
    const std::uint64_t type = read_header();
    if (type == kMultiLineString) {
      for (auto parts = take(4); parts > 0 && sound_; --parts) {
        sound_ = read_header() == kLineString && sound_;
        read_points(take(4));
      }
    } else {
      sound_ = sound_ && (type == kPoint || type == kLineString);
      read_points(type == kPoint ? 1 : take(4));
    }
    if (!sound_ || !rest_.empty()) return std::nullopt;
    return type == kPoint ? Geometry::kPoint : Geometry::kLine;
  }

 private:
  std::uint64_t take(std::size_t bytes) {
    sound_ = sound_ && rest_.size() >= 2 * bytes;
    if (!sound_) return 0;
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes; ++i) {
      const char* digits = rest_.data() + 2 * (little_endian_ ? bytes - 1 - i : i);
      std::uint8_t byte = 0;
      sound_ = std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && sound_;
      value = value << 8 | byte;
    }
    rest_.remove_prefix(2 * bytes);
    return value;
  }

  // PostGIS marks heights, measures and an SRID by the top bits. ISO adds 1000, 2000 or 3000 for the first
  // two.
  std::uint64_t read_header() {
    const std::uint64_t order = take(1);
    little_endian_ = order == 1;
    const std::uint64_t type = take(4), code = type & 0x1FFF'FFFF;
    sound_ = sound_ && order <= 1 && code < 4000;
    extra_numbers_ = std::popcount(type >> 30) + std::popcount(code / 1000);
    if ((type & 0x2000'0000) != 0) take(4);
    return code % 1000;
  }

  void read_points(std::uint64_t count) {
    for (; count > 0 && sound_; --count) {
      const LonLat point{std::bit_cast<double>(take(8)), std::bit_cast<double>(take(8))};
      for (int i = 0; i < extra_numbers_; ++i) take(8);
      if (std::isnan(point.lon) && std::isnan(point.lat)) continue;  // As an empty point is written.
      sound_ = sound_ && std::isfinite(point.lon) && std::isfinite(point.lat);
      lines_.values.push_back(point);
    }
    if (lines_.values.size() > lines_.offsets.back()) lines_.end_row();
  }

  std::string_view rest_;
  Jagged<LonLat>& lines_;
  bool sound_ = true, little_endian_ = true;
  int extra_numbers_ = 0;
};

}  // namespace

std::optional<Geometry> parse_hex_wkb(std::string_view text, Jagged<LonLat>& lines) {
  if (!table::consume(text, "\\x")) table::consume(text, "0x");
  return WkbScanner(text, lines).scan();
}

}  // namespace onward
