// Reads a stream of Arrow record batches, which is how data frames and Parquet files arrive.

#include <optional>

#include "onward/base/error.h"
#include "onward/table/arrow_values.h"
#include "onward/table/limits.h"
#include "onward/table/row_source.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

// A stream, schema or array, released in the end.
template <class Struct>
struct Owned : Struct {
  explicit Owned(const Struct& owned = {}) : Struct(owned) {}
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
};

// The numbers of the children that lead to an array.
using Path = std::vector<std::size_t>;

// Which arrays are the columns. The fields of a struct are columns under dotted names, as in JSON Lines.
struct Layout {
  std::vector<std::string> names;
  std::vector<Path> paths;
  std::vector<CellType> types;
  // The column, if any, that is a list of structs of which each makes a row.
  std::optional<std::size_t> unfolded;

  Layout(const ArrowSchema& table, std::optional<std::size_t> list) : unfolded(list) {
    for (std::size_t i = 0; std::cmp_less(i, table.n_children); ++i) {
      const ArrowSchema& column = *table.children[i];
      add(i == list ? *column.children[0] : column, name_of(column), i == list ? Path{i, 0} : Path{i});
    }
  }

  void add(const ArrowSchema& field, const std::string& name, const Path& path) {
    if (!is_struct(field)) {
      names.push_back(name);
      paths.push_back(path);
      types.push_back(ArrowValues::cell_type(field));
      return;
    }
    for (std::int64_t i = 0; i < field.n_children; ++i) {
      Path longer = path;
      longer.push_back(i);
      add(*field.children[i], name + '.' + name_of(*field.children[i]), longer);
    }
  }

  static std::string name_of(const ArrowSchema& field) { return field.name != nullptr ? field.name : ""; }
  static bool is_struct(const ArrowSchema& field) { return std::string_view(field.format) == "+s"; }
};

Layout best_layout(const ArrowSchema& table, std::span<const ColumnSpec> wanted) {
  Layout best(table, std::nullopt);
  for (std::int64_t i = 0; i < table.n_children; ++i) {
    const std::string_view format = table.children[i]->format;
    if ((format != "+l" && format != "+L") || !Layout::is_struct(*table.children[i]->children[0])) continue;
    Layout other(table, i);
    if (count_found(wanted, other.names) > count_found(wanted, best.names)) best = std::move(other);
  }
  return best;
}

// Some rows of a record batch, which they keep alive.
struct Piece {
  std::shared_ptr<const Owned<ArrowArray>> array;
  std::int64_t begin = 0, end = 0;
};

class ArrowSource : public RowSource {
 public:
  ArrowSource(const Source& source, std::span<const ColumnSpec> wanted)
      : name_(source.name()), stream_(source.open_arrow()), layout_(best_layout(read_schema(), wanted)) {
    if (layout_.names.empty()) throw InputError("{} has no columns", name_);
    if (layout_.names.size() > kMaxColumns)
      throw InputError("{} has more than {} columns, the limit; select fewer", name_, kMaxColumns);
  }

  const std::vector<std::string>& columns() const override { return layout_.names; }
  CellType type(std::size_t column) const override { return layout_.types[column]; }

  bool fetch(RowBatch& batch) override {
    while (last_.array == nullptr || last_.end == last_.array->length) {
      if (ended_) return false;
      const auto next = std::make_shared<Owned<ArrowArray>>();
      check(stream_.get_next(&stream_, next.get()));
      ended_ = next->release == nullptr;
      last_ = {ended_ ? nullptr : next};
    }
    last_ = {last_.array, last_.end, std::min(last_.end + kPieceRows, last_.array->length)};
    batch.piece = last_;
    batch.unit = "row";
    batch.first_line = std::exchange(next_row_, next_row_ + last_.end - last_.begin);
    return true;
  }

  void split(RowBatch& batch) const override {
    const auto& piece = std::any_cast<const Piece&>(batch.piece);
    const ArrowValues table(schema_, *piece.array);
    batch.all_utf8 = false;  // Arrow asks it of strings, but nothing on the way has checked.
    std::string scratch;
    for (std::int64_t row = piece.begin; row < piece.end; ++row) {
      const auto [first, end] = elements_of(table, row);
      // A row with an empty list still counts as a row.
      for (std::int64_t element = first; element < std::max(end, first + 1); ++element) {
        for (const Path& path : layout_.paths) {
          const bool unfolds = path[0] == layout_.unfolded;
          const std::string_view cell =
              !unfolds ? cell_at(table, path, row, scratch)
              : element < end
                  ? cell_at(table.child(path[0]).child(0), std::span(path).subspan(2), element, scratch)
                  : "";
          batch.cells.push_back(cell.data() == scratch.data() ? batch.keep(cell) : cell);
        }
        batch.lines.push_back(batch.first_line + row - piece.begin);
      }
    }
  }

 private:
  static constexpr std::int64_t kPieceRows = 2048;

  void check(int error) {
    if (error == 0) return;
    const char* cause = stream_.get_last_error(&stream_);
    throw InputError("cannot read {}: {}", name_, cause != nullptr ? trim(cause) : "its stream failed");
  }

  const ArrowSchema& read_schema() {
    check(stream_.get_schema(&stream_, &schema_));
    if (!Layout::is_struct(schema_)) throw InputError("{} is a single column; give a table", name_);
    return schema_;
  }

  std::pair<std::int64_t, std::int64_t> elements_of(const ArrowValues& table, std::int64_t row) const {
    if (!layout_.unfolded) return {};
    const ArrowValues& list = table.child(*layout_.unfolded);
    row = table.child_rows(row).first;
    return list.is_null(row) ? std::pair<std::int64_t, std::int64_t>() : list.child_rows(row);
  }

  static std::string_view cell_at(const ArrowValues& values, std::span<const std::size_t> path,
                                  std::int64_t row, std::string& scratch) {
    if (path.empty()) return values.cell(row, scratch);
    if (values.is_null(row)) return {};
    return cell_at(values.child(path[0]), path.subspan(1), values.child_rows(row).first, scratch);
  }

  std::string name_;
  Owned<ArrowArrayStream> stream_;
  Owned<ArrowSchema> schema_;
  Layout layout_;
  Piece last_;
  std::size_t next_row_ = 1;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<RowSource> arrow_source(const Source& source, std::span<const ColumnSpec> wanted) {
  return std::make_unique<ArrowSource>(source, wanted);
}

}  // namespace onward::table
