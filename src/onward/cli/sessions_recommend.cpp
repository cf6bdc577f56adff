// The commands that ask a session model for items: recommend, similar and vectors.
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/output_file.h"
#include "onward/base/stopwatch.h"
#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/sessions/export.h"

namespace onward::cli {
namespace {

struct Arguments {
  std::string model, item, output;
  std::vector<std::string> session, inputs;
  std::size_t k = 20;
  bool exclude_seen = false;
  std::vector<std::string> allow, allow_lists, block, block_lists, categories;
  ItemOptions item_options;
  clicks::LogOptions log_options;
  Device device;
};

std::vector<std::string> with_lists(std::vector<std::string> ids, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::vector<std::string> listed = sessions::read_item_list(path);
    note(fmt::format("{} lists {} ids", path, listed.size()));
    std::ranges::move(listed, std::back_inserter(ids));
  }
  return ids;
}

sessions::Model load(const Arguments& arguments) {
  return described(sessions::load_model(arguments.model, arguments.device), arguments.item_options.source(),
                   notes());
}

sessions::Query make_query(const Arguments& arguments, const sessions::Items& items) {
  sessions::FilterLists lists{.block = with_lists(arguments.block, arguments.block_lists),
                              .categories = arguments.categories};
  if (!arguments.allow.empty() || !arguments.allow_lists.empty())
    lists.allow = with_lists(arguments.allow, arguments.allow_lists);
  sessions::Query query{arguments.k, arguments.exclude_seen, {items, lists}};
  if (const auto& unknown = query.filter.unknown(); !unknown.empty()) {
    note(fmt::format("{} allowed or blocked ids are not in the model, such as '{}'", unknown.size(),
                     unknown.front()));
  }
  return query;
}

Json recommend_file(const Arguments& arguments) {
  const Stopwatch clock;
  std::vector<std::string> read{arguments.model, arguments.item_options.path};
  for (const auto* paths : {&arguments.inputs, &arguments.allow_lists, &arguments.block_lists})
    read.insert(read.end(), paths->begin(), paths->end());
  check_output(arguments.output, read);
  const sessions::Model model = load(arguments);
  const clicks::Log log = workflow::read_log(arguments.inputs, arguments.log_options, notes());
  Json summary = write_recommendations(sessions::Recommender(model), log, make_query(arguments, model.items),
                                       arguments.output);
  summary.update({{"seconds", clock.seconds()}, {"input", log.summary()}});
  return summary;
}

Json recommend(const Arguments& arguments) {
  if (!arguments.inputs.empty()) return recommend_file(arguments);
  const sessions::Model model = load(arguments);
  const sessions::Recommender recommender(model);
  return recommender.to_json(recommender.recommend(arguments.session, make_query(arguments, model.items)));
}

Json similar(const Arguments& arguments) {
  const sessions::Model model = load(arguments);
  const sessions::Recommender recommender(model);
  return recommender.to_json(recommender.similar(arguments.item, make_query(arguments, model.items)));
}

Json vectors(const Arguments& arguments) {
  check_output(arguments.output, {arguments.model});
  return write_item_vectors(load(arguments), arguments.output);
}

void print_items(const Json& result) {
  if (!result.contains("items")) {
    Json summary = result;
    summary.erase("input");  // Its notes have been shown.
    return print_fields(summary);
  }
  for (const std::string id : result["unknown"]) note(fmt::format("skipped the unknown item '{}'", id));
  if (result["fallback"]) note("no item of the session is known, so these are the popular items");

  std::vector<std::vector<std::string>> rows{{"rank", "item", "score"}};
  for (const Json& item : result["items"]) {
    rows.push_back(
        {std::to_string(rows.size()), item["id"], fmt::format("{:.4f}", item["score"].get<double>())});
  }
  for (const char* column : {"title", "category"}) {
    if (std::ranges::none_of(result["items"], [&](const Json& item) { return item.contains(column); }))
      continue;
    rows[0].emplace_back(column);
    for (std::size_t i = 1; i < rows.size(); ++i) rows[i].push_back(result["items"][i - 1].value(column, ""));
  }
  print_table(rows);
}

void add_query_options(Command& command, Arguments& arguments) {
  command.option("-k", arguments.k, "How many items").range(1, 1e9);
  command.option("--allow", arguments.allow, "Return only this item; repeatable");
  command.option("--allow-list", arguments.allow_lists, "Return only the items in this file");
  command.option("--block", arguments.block, "Never return this item; repeatable");
  command.option("--block-list", arguments.block_lists, "Never return the items in this file");
  command.option("--category", arguments.categories, "Return only items of this category; repeatable");
  add_item_options(command, arguments.item_options);
  add_compute_options(command, arguments.device);
}

}  // namespace

void add_sessions_recommend(Command& sessions) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      sessions.command("recommend", "The likeliest next items of one session, or of a file of them");
  command.option("MODEL", arguments->model, "A session model").required();
  const Option session = command.option("ITEM", arguments->session, "The session's items, oldest first");
  Option input =
      command.option("--input", arguments->inputs, "A log of sessions; repeatable").excludes(session);
  input.needs(
      command.option("-o,--output", arguments->output, "The CSV file to write for --input").needs(input));
  command.flag("--exclude-seen", arguments->exclude_seen, "Leave out the session's own items");
  add_query_options(command, *arguments);
  add_log_options(command, arguments->log_options);
  command.action([arguments] { return recommend(*arguments); }, print_items);
}

void add_sessions_similar(Command& sessions) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      sessions.command("similar", "The items most like one item, by the cosine of their vectors");
  command.option("MODEL", arguments->model, "A session model").required();
  command.option("ITEM", arguments->item, "An item's id").required();
  add_query_options(command, *arguments);
  command.action([arguments] { return similar(*arguments); }, print_items);
}

void add_sessions_vectors(Command& sessions) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = sessions.command("vectors", "Write each item's id and vector as CSV");
  command.option("MODEL", arguments->model, "A session model").required();
  command.option("-o,--output", arguments->output, "The CSV file to write").required();
  add_compute_options(command, arguments->device);
  command.action([arguments] { return vectors(*arguments); });
}

}  // namespace onward::cli
