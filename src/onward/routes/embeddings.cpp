#include "onward/routes/embeddings.h"

#include <algorithm>

#include "onward/table/table.h"

namespace onward::routes {

void read_embeddings(const std::string& path, const Network& network, Matrix embeddings, Monitor& monitor) {
  const table::Wanted wanted{"edge id", {"edge_id edge", "id"}};
  table::Table table(path, {wanted});
  const table::Column id = table.find(wanted).value_or(table.column(0));
  std::vector<table::Column> numbers;
  for (std::size_t i = id.position + 1; i < table.column_names().size(); ++i)
    numbers.push_back(table.column(i));
  if (numbers.size() != embeddings.cols) {
    throw InputError("{} has {} numbers after each edge id, and the model's width is {}; set --dim to match",
                     table.name(), numbers.size(), embeddings.cols);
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
    std::ranges::copy(vector, embeddings.row(*edge));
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
