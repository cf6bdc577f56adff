#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "onward/table/bad_rows.h"
#include "onward/table/row.h"
#include "onward/table/row_source.h"
#include "onward/table/text_stream.h"
#include "onward/table/wanted.h"

namespace onward::table {

// A table in any form that docs/tables.md lists, read once from top to bottom.
//
//   const ColumnSpec id{"node id", {"node_id", "id osmid"}}, lon{"longitude", {"lon lng longitude", "x"}};
//   Table table(path, {id, lon});
//   const Column id_column = table.require(id), lon_column = table.require(lon);
//   table.for_each_row([&](const Row& row) { add_node(row.id(id_column), row.number(lon_column)); });
//   notes = table.bad_rows().notes();
class Table {
 public:
  // `wanted` lists the columns that will be looked for, which tells the header from titles above it.
  Table(const Source& source, const std::vector<ColumnSpec>& wanted);
  Table(TextStream text, const std::vector<ColumnSpec>& wanted);
  Table(std::string name, std::unique_ptr<RowSource> source);

  // What messages call the table.
  const std::string& name() const { return name_; }
  // Empty names if there is no header.
  const std::vector<std::string>& column_names() const { return source_->columns(); }

  // These refuse a choice that is ambiguous, or a column that the user named and that is not there.
  std::optional<Column> find(const ColumnSpec& wanted) const;
  Column require(const ColumnSpec& wanted) const;
  Column column(std::size_t position) const;
  std::vector<Column> columns() const;

  // The column's first values that are not empty, from which to tell their kind. Valid until rows are read.
  std::vector<std::string_view> sample(const Column& column) const;

  // The same table from its start, unless it can be read only once, as a pipe can.
  std::optional<Table> reopen() const;

  void set_tolerance(Tolerance tolerance) { tolerance_ = std::move(tolerance); }

  // Calls `read` for each row in order. It may throw BadRow, and so should check a row before storing any of
  // it.
  void for_each_row(const std::function<void(const Row&)>& read);

  // The same on several threads, each named by a `worker` below thread_count(). A worker calls `read` for the
  // rows of one batch, and then each of `stages`. A stage sees the batches one at a time and in order,
  // and the batch's text stays valid until the last has returned.
  using Read = std::function<void(std::size_t worker, const Row&)>;
  using Stage = std::function<void(std::size_t worker)>;
  void scan(const Read& read, const std::vector<Stage>& stages);

  const BadRows& bad_rows() const { return bad_rows_; }

 private:
  static Table from_arrow(const Source& source, const std::vector<ColumnSpec>& wanted);
  void scan_on(std::size_t workers, const Read& read, std::vector<Stage> stages);
  BadRows read_batch(RowBatch& batch, std::size_t worker, const Read& read) const;
  std::string list_columns(const std::vector<std::size_t>& positions) const;
  [[noreturn]] void refuse_missing(const ColumnSpec& wanted) const;

  std::string name_;
  std::unique_ptr<RowSource> source_;
  std::unique_ptr<RowBatch> first_;
  std::function<Table()> reopen_;
  Tolerance tolerance_;
  BadRows bad_rows_;
};

}  // namespace onward::table
