// The queries of a session model that also read or write files, and the command vectors.
#include "onward/base/output_file.h"
#include "onward/base/stopwatch.h"
#include "onward/cli/commands.h"
#include "onward/cli/queries.h"
#include "onward/cli/terminal.h"
#include "onward/queries/sessions.h"
#include "onward/sessions/queries/export.h"

namespace onward::cli {
namespace {

struct ListFiles {
  std::vector<std::string> allow_lists, block_lists, inputs;
  std::string output;
  clicks::LogOptions log_options;

  void add_lists_to(queries::Filter& filter) const {
    const auto append = [](const std::string& path, queries::Ids& ids) {
      const queries::Ids listed = sessions::read_item_list(path);
      note(fmt::format("{} lists {} ids", path, listed.size()));
      ids.insert(ids.end(), listed.begin(), listed.end());
    };
    for (const std::string& path : allow_lists)
      append(path, filter.allow ? *filter.allow : filter.allow.emplace());
    for (const std::string& path : block_lists) append(path, filter.block);
  }
};

std::shared_ptr<ListFiles> add_list_options(Command& command) {
  auto files = std::make_shared<ListFiles>();
  command.option("--allow-list", files->allow_lists, "Return only the items in these files");
  command.option("--block-list", files->block_lists, "Never return the items in these files");
  return files;
}

Json recommend_file(const QueryArguments& arguments, const ListFiles& files) {
  const Stopwatch clock;
  std::vector<std::string> read{arguments.model, arguments.items.path};
  for (const auto* paths : {&files.inputs, &files.allow_lists, &files.block_lists})
    read.insert(read.end(), paths->begin(), paths->end());
  check_output(files.output, read, FileKind::kRecommendations);
  const queries::Engine engine = arguments.open();
  const sessions::Query query = arguments.query<queries::Recommend>().for_log(engine);
  workflow::pass_notes(notes(), query.filter.unmatched().notes());
  const clicks::Log log = workflow::read_log(files.inputs, files.log_options, notes());
  Json summary = write_recommendations(engine.recommender(), log, query, files.output);
  summary.update({{"seconds", clock.seconds()}, {"input", log.summary()}});
  return summary;
}

void print_items(const Json& result) {
  if (!result.contains("items")) {
    Json summary = result;
    summary.erase("input");  // Its notes have been shown.
    return print_fields(summary);
  }
  for (const std::string id : result["unknown"]) note(fmt::format("skipped the unknown item '{}'", id));
  if (result["fallback"]) note("no item of the session is known, so these are the popular items");
  Json rows = Json::array();
  for (const Json& item : result["items"]) rows.emplace_back(Json{{"rank", rows.size() + 1}}).update(item);
  print_answer({{"items", rows}});
}

void add_recommend(Command& sessions) {
  Command command =
      sessions.command("recommend", "The likeliest next items of one session, or of a file of them");
  const auto arguments = add_query_arguments(command, queries::query_named("recommend"));
  const auto files = add_list_options(command);
  Option input = command.option("--input", files->inputs, "Logs of sessions").excludes(command.find("ITEM"));
  for (const char* name : {"--event-types", "--event-times"}) input.excludes(command.find(name));
  input.needs(command.option("-o,--output", files->output, "The CSV file to write for --input").needs(input));
  for (Option option : command.options(queries::fields_of(files->log_options))) option.needs(input);
  const auto run = [arguments, files] {
    files->add_lists_to(arguments->query<queries::Recommend>().filter);
    return files->inputs.empty() ? arguments->answer() : recommend_file(*arguments, *files);
  };
  command.action(run, print_items);
}

void add_similar(Command& sessions) {
  const queries::Query& query = queries::query_named("similar");
  Command command = sessions.command(query.name, query.summary);
  const auto arguments = add_query_arguments(command, query);
  const auto run = [arguments, files = add_list_options(command)] {
    files->add_lists_to(arguments->query<queries::Similar>().filter);
    return arguments->answer();
  };
  command.action(run, print_items);
}

void add_vectors(Command& sessions) {
  struct Arguments {
    std::string model, output;
    Device device;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = sessions.command("vectors", "Write each item's id and vector as CSV");
  command.option("MODEL", arguments->model, "A session model").required();
  command.option("-o,--output", arguments->output, "The CSV file to write").required();
  add_compute_options(command, arguments->device);
  command.action([arguments] {
    check_output(arguments->output, {arguments->model}, FileKind::kItemVectors);
    return write_item_vectors(sessions::load_model(arguments->model, arguments->device), arguments->output);
  });
}

}  // namespace

void add_sessions_queries(Command& sessions) {
  add_recommend(sessions);
  add_similar(sessions);
  add_queries(sessions, "sessions", {"recommend", "similar"});
  add_vectors(sessions);
}

}  // namespace onward::cli
