#include "onward/table/arrow_values.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "onward/table/text.h"

namespace onward::table {
namespace {

// Arrow recommends aligned buffers, but does not require them.
template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::int64_t take_integer(std::string_view& list) {
  const std::string_view text = take_until(list, ',');
  std::int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void append_decimal(__int128 value, std::int64_t scale, std::string& out) {
  for (; scale > 0 && value % 10 == 0; --scale) value /= 10;
  std::string digits =
      fmt::format("{:0{}}", value < 0 ? -value : value, std::max<std::int64_t>(scale, 0) + 1);
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  if (scale < 0 && value != 0) digits.append(-scale, '0');
  out += (value < 0 ? "-" : "") + digits;
}

// Sixteen bytes are written as a UUID.
void append_hex(std::string_view bytes, std::string& out) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.size() == 16 && i >= 4 && i <= 10 && i % 2 == 0) out += '-';
    fmt::format_to(std::back_inserter(out), "{:02x}", static_cast<unsigned char>(bytes[i]));
  }
}

void append_quoted(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

}  // namespace

ArrowValues::Type ArrowValues::type_of(std::string_view format) {
  using enum Kind;
  static constexpr std::pair<std::string_view, Type> kTypes[] = {{"b", {kFlag}},
                                                                 {"c", {kSigned, 1}},
                                                                 {"s", {kSigned, 2}},
                                                                 {"i", {kSigned, 4}},
                                                                 {"l", {kSigned, 8}},
                                                                 {"C", {kUnsigned, 1}},
                                                                 {"S", {kUnsigned, 2}},
                                                                 {"I", {kUnsigned, 4}},
                                                                 {"L", {kUnsigned, 8}},
                                                                 {"f", {kFloat, 4}},
                                                                 {"g", {kFloat, 8}},
                                                                 {"u", {kString, 4}},
                                                                 {"U", {kString, 8}},
                                                                 {"z", {kString, 4}},
                                                                 {"Z", {kString, 8}},
                                                                 {"vu", {kStringView, 16}},
                                                                 {"vz", {kStringView, 16}},
                                                                 {"+l", {kList, 4}},
                                                                 {"+L", {kList, 8}},
                                                                 {"+s", {kStruct}},
                                                                 {"tdD", {kInstant, 4, kDay}},
                                                                 {"tdm", {kInstant, 8, 1'000'000}}};
  for (const auto& [name, type] : kTypes) {
    if (format == name) return type;
  }
  const auto unit = [&] {
    return format[0] == 's' ? kSecond : format[0] == 'm' ? 1'000'000 : format[0] == 'u' ? 1000 : 1;
  };
  if (consume(format, "ts")) return {kInstant, 8, unit()};  // In UTC, whichever zone follows.
  if (consume(format, "tt")) return {kClock, unit() > 1000 ? 4 : 8, unit()};
  if (consume(format, "tD")) return {kDuration, 8, unit()};
  if (consume(format, "w:")) return {kBytes, take_integer(format)};
  if (consume(format, "+w:")) return {kFixedList, take_integer(format)};
  if (!consume(format, "d:")) return {};
  take_integer(format);  // The precision.
  const std::int64_t scale = take_integer(format), bits = format.empty() ? 128 : take_integer(format);
  return {bits <= 128 ? kDecimal : kNone, bits / 8, scale};
}

ArrowValues::ArrowValues(const ArrowSchema& schema, const ArrowArray& array)
    : array_(&array), type_(type_of(schema.format)), is_binary_(is_among(schema.format, {"z", "vz"})) {
  if (schema.dictionary != nullptr) children_.emplace_back(*schema.dictionary, *array.dictionary);
  for (std::int64_t i = 0; i < schema.n_children; ++i)
    children_.emplace_back(*schema.children[i], *array.children[i]);
}

const char* ArrowValues::bytes_at(std::int64_t row) const {
  return static_cast<const char*>(array_->buffers[1]) + (array_->offset + row) * type_.width;
}

bool ArrowValues::bit_at(int buffer, std::int64_t row) const {
  const std::int64_t at = array_->offset + row;
  return (static_cast<const std::uint8_t*>(array_->buffers[buffer])[at / 8] >> at % 8 & 1) != 0;
}

bool ArrowValues::is_null(std::int64_t row) const {
  return type_.kind == Kind::kNone ||
         (array_->null_count != 0 && array_->buffers[0] != nullptr && !bit_at(0, row));
}

std::int64_t ArrowValues::integer_at(std::int64_t row) const {
  const char* bytes = bytes_at(row);
  const bool is_unsigned = type_.kind == Kind::kUnsigned;
  switch (type_.width) {
    case 1:
      return is_unsigned ? load<std::uint8_t>(bytes) : load<std::int8_t>(bytes);
    case 2:
      return is_unsigned ? load<std::uint16_t>(bytes) : load<std::int16_t>(bytes);
    case 4:
      return is_unsigned ? std::int64_t{load<std::uint32_t>(bytes)} : load<std::int32_t>(bytes);
    default:
      return load<std::int64_t>(bytes);
  }
}

std::pair<std::int64_t, std::int64_t> ArrowValues::child_rows(std::int64_t row) const {
  if (type_.kind == Kind::kList) return {integer_at(row), integer_at(row + 1)};
  const std::int64_t length = type_.kind == Kind::kFixedList ? type_.width : 1;
  return {(array_->offset + row) * length, (array_->offset + row + 1) * length};
}

// A view holds a length, and then a short string itself, or a prefix, a buffer's number and an offset.
std::string_view ArrowValues::string_view_at(std::int64_t row) const {
  const char* view = bytes_at(row);
  const std::size_t length = load<std::int32_t>(view);
  if (length <= 12) return {view + 4, length};
  const char* buffer = static_cast<const char*>(array_->buffers[2 + load<std::int32_t>(view + 8)]);
  return {buffer + load<std::int32_t>(view + 12), length};
}

std::string_view ArrowValues::bytes_of_string(std::int64_t row) const {
  if (type_.kind == Kind::kStringView) return string_view_at(row);
  const char* characters = static_cast<const char*>(array_->buffers[2]);
  return {characters + integer_at(row), characters + integer_at(row + 1)};
}

double ArrowValues::real_at(std::int64_t row) const {
  return type_.width == sizeof(float) ? load<float>(bytes_at(row)) : load<double>(bytes_at(row));
}

CellType ArrowValues::cell_type(const ArrowSchema& schema) {
  const std::string_view format = schema.dictionary != nullptr ? schema.dictionary->format : schema.format;
  const Kind kind = type_of(format).kind;
  if (kind != Kind::kInstant) return kind == Kind::kFloat ? CellType::kReal : CellType::kText;
  // A timestamp's zone follows the four letters of its unit, as in "tsu:UTC".
  return format.size() > 4 ? CellType::kTime : CellType::kLocalTime;
}

std::string_view ArrowValues::cell(std::int64_t row, std::string& scratch) const {
  if (is_null(row)) return {};
  if (array_->dictionary != nullptr) return children_[0].cell(integer_at(row), scratch);
  if (type_.kind == Kind::kFloat)
    return std::isnan(real_at(row)) ? std::string_view() : std::string_view(bytes_at(row), type_.width);
  if (type_.kind != Kind::kInstant) return text(row, scratch);
  Time time = 0;
  if (__builtin_mul_overflow(integer_at(row), type_.scale, &time)) return {};
  return scratch.assign(reinterpret_cast<const char*>(&time), sizeof time);
}

std::string_view ArrowValues::text(std::int64_t row, std::string& scratch) const {
  if (is_null(row)) return {};
  if (array_->dictionary != nullptr) return children_[0].text(integer_at(row), scratch);
  if (type_.kind == Kind::kString || type_.kind == Kind::kStringView) {
    const std::string_view bytes = bytes_of_string(row);
    if (!is_binary_ || (is_utf8(bytes) && bytes.find('\0') == std::string_view::npos)) return bytes;
  }
  scratch.clear();
  spell(row, scratch);
  return scratch;
}

void ArrowValues::spell(std::int64_t row, std::string& out) const {
  const auto append = [&](const fmt::format_int& number) { out.append(number.data(), number.size()); };
  switch (type_.kind) {
    case Kind::kFlag:
      out += bit_at(1, row) ? "true" : "false";
      return;
    case Kind::kSigned:
      return append(fmt::format_int(integer_at(row)));
    case Kind::kUnsigned:
      return append(fmt::format_int(static_cast<std::uint64_t>(integer_at(row))));
    case Kind::kFloat:
      if (std::isnan(real_at(row))) return;
      out +=
          type_.width == sizeof(float) ? format_real(load<float>(bytes_at(row))) : format_real(real_at(row));
      return;
    case Kind::kDecimal:
      return append_decimal(type_.width == 16 ? load<__int128>(bytes_at(row)) : integer_at(row), type_.scale,
                            out);
    case Kind::kDuration:
      return append_decimal(static_cast<__int128>(integer_at(row)) * type_.scale, 9, out);
    case Kind::kInstant:
    case Kind::kClock: {
      Time time = 0;
      const bool overflows = __builtin_mul_overflow(integer_at(row), type_.scale, &time);
      out += overflows ? "a date out of range"
                       : format_time(time).substr(type_.kind == Kind::kClock ? sizeof "1970-01-01" : 0);
      return;
    }
    case Kind::kString:
    case Kind::kStringView:
      return append_hex(bytes_of_string(row), out);
    case Kind::kBytes:
      return append_hex({bytes_at(row), static_cast<std::size_t>(type_.width)}, out);
    default:  // A list, or a struct inside one, such as a point's x and y.
      out += '[';
      for (auto [element, end] = child_rows(row); element < end; ++element) {
        for (const ArrowValues& values : children_) {
          if (!out.ends_with('[')) out += ',';
          values.spell_element(element, out);
        }
      }
      out += ']';
  }
}

void ArrowValues::spell_element(std::int64_t row, std::string& out) const {
  std::string scratch;
  const std::string_view element = text(row, scratch);
  if (element.empty()) {
    out += "null";
  } else if (element.data() == scratch.data()) {
    out += element;
  } else {
    append_quoted(element, out);
  }
}

}  // namespace onward::table
