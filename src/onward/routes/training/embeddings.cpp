#include "onward/routes/training/embeddings.h"

#include <algorithm>

#include "onward/table/table.h"

namespace onward::routes {
namespace {

// Leaves out columns of text, empty ones, and the unnamed row numbers that pandas writes first.
std::vector<table::Column> number_columns(const table::Table& table, const table::Column& id) {
  std::vector<table::Column> numbers;
  for (std::size_t i = 0; i < table.column_names().size(); ++i) {
    if (i == id.position || (i < id.position && table.column_names()[i].empty())) continue;
    const table::Column column = table.column(i);
    const auto is_number = [&](std::string_view text) {
      return table::parse_number(text, column.decimal_mark).has_value();
    };
    if (std::ranges::any_of(table.sample(column), is_number)) numbers.push_back(column);
  }
  return numbers;
}

}  // namespace

void read_embeddings(const std::string& path, const Network& network, const HostMatrix& embeddings,
                     Monitor& monitor) {
  const table::ColumnSpec wanted{"edge id", {"edge_id edge", "id"}};
  table::Table table(path, {wanted});
  const table::Column id = table.find(wanted).value_or(table.column(0));
  const std::vector<table::Column> numbers = number_columns(table, id);
  if (numbers.size() != embeddings.row(0).size()) {
    throw InputError("{} has {} numbers beside each edge id, and the model's width is {}; set --dim to match",
                     table.name(), numbers.size(), embeddings.row(0).size());
  }

  std::vector<bool> listed(network.edge_count());
  std::vector<float> vector(numbers.size());
  std::size_t unknown = 0;
  table.for_each_row([&](const table::Row& row) {
    const auto edge = network.edge_ids().find(row.id(id));
    unknown += !edge;
    if (!edge) return;
    if (listed[*edge]) row.reject(id, "is listed twice");
    std::ranges::transform(numbers, vector.begin(),
                           [&](const table::Column& column) { return row.number(column); });
    std::ranges::copy(vector, embeddings.row(*edge).begin());
    listed[*edge] = true;
  });
  const auto found = std::count(listed.begin(), listed.end(), true);
  if (found == 0)
    throw InputError("{} lists no edge of this network in {}; check that both are of the same map",
                     table.name(), id.name);
  for (const std::string& note : table.bad_rows().notes()) monitor.on_note(note);
  monitor.on_note(fmt::format("{} gives the embeddings of {} of {} edges; {} of its rows name no edge",
                              table.name(), found, network.edge_count(), unknown));
}

}  // namespace onward::routes
