#include "onward/cli/queries.h"

#include "onward/cli/terminal.h"

namespace onward::cli {

queries::Engine QueryArguments::open() const {
  if (kind == "routes") return queries::Engine(routes::load_model(model, device));
  return queries::Engine(with_item_table(sessions::load_model(model, device), items.source(), notes()));
}

Json QueryArguments::answer() const {
  const queries::Engine engine = open();
  queries::Answer answer = request->answer(engine);
  if (answer.ranking) workflow::pass_notes(notes(), answer.ranking->unmatched.notes());
  return engine.to_json(std::move(answer));
}

std::shared_ptr<QueryArguments> add_query_arguments(Command& command, const queries::Query& query) {
  auto arguments = std::make_shared<QueryArguments>(QueryArguments{query.make(), query.kind});
  const bool of_routes = query.kind == "routes";
  command.option("MODEL", arguments->model, of_routes ? "A route model" : "A session model").required();
  command.options(arguments->request->fields());
  if (!of_routes) add_item_options(command, arguments->items);
  add_compute_options(command, arguments->device);
  return arguments;
}

void add_queries(Command& parent, std::string_view kind, const queries::Ids& own_commands) {
  for (const queries::Query& query : queries::all_queries()) {
    if (query.kind != kind || std::ranges::count(own_commands, query.name) > 0) continue;
    Command command = parent.command(query.name, query.summary);
    command.action([arguments = add_query_arguments(command, query)] { return arguments->answer(); },
                   print_answer);
  }
}

}  // namespace onward::cli
