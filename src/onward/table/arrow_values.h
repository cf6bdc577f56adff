#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "onward/table/arrow_abi.h"
#include "onward/table/row_source.h"
#include "onward/table/time.h"

namespace onward::table {

// One Arrow array, whose values it hands over as a table's cells. The array must outlive it.
class ArrowValues {
 public:
  ArrowValues(const ArrowSchema& schema, const ArrowArray& array);

  static CellType cell_type(const ArrowSchema& schema);
  // The value's own bytes if cell_type() is not text, or else its text.
  std::string_view cell(std::int64_t row, std::string& scratch) const;

  // Empty for a null, a NaN or a type that has no text, such as a union. Strings stay where they are, and
  // all else is spelled in `scratch`: times in ISO 8601, lists in JSON, and bytes that are no text in hex.
  std::string_view text(std::int64_t row, std::string& scratch) const;

  bool is_null(std::int64_t row) const;
  const ArrowValues& child(std::size_t number) const { return children_[number]; }
  // The rows of the children that make up this row of a list or a struct.
  std::pair<std::int64_t, std::int64_t> child_rows(std::int64_t row) const;

 private:
  enum class Kind {
    kNone,
    kFlag,
    kSigned,
    kUnsigned,
    kFloat,
    kDecimal,
    kInstant,
    kClock,
    kDuration,
    kString,
    kStringView,
    kBytes,
    kList,
    kFixedList,
    kStruct
  };
  struct Type {
    Kind kind = Kind::kNone;
    std::int64_t width = 0;  // The bytes of a value or an offset, or the length of a fixed list.
    std::int64_t scale = 0;  // The nanoseconds in a unit of time, or a decimal's digits after the point.
  };
  static Type type_of(std::string_view format);

  const char* bytes_at(std::int64_t row) const;
  bool bit_at(int buffer, std::int64_t row) const;
  std::int64_t integer_at(std::int64_t row) const;
  std::string_view string_view_at(std::int64_t row) const;
  std::string_view bytes_of_string(std::int64_t row) const;
  double real_at(std::int64_t row) const;
  void spell(std::int64_t row, std::string& out) const;
  void spell_element(std::int64_t row, std::string& out) const;

  const ArrowArray* array_;
  Type type_;
  bool is_binary_;
  std::vector<ArrowValues> children_;  // With a dictionary, that alone.
};

}  // namespace onward::table
