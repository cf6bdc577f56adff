#include <nlohmann/json.hpp>

#include "onward/cli/commands.h"
#include "onward/cli/training.h"
#include "onward/store/model_file.h"
#include "onward/train/history.h"

namespace onward::cli {
namespace {

Json shown_to_people(const Json& summary) {
  Json shown = summary;
  shown.erase("checkpoint");
  Json& history = shown["training"]["history"];
  Json by_stage = Json::object();
  for (const Json& record : history)
    by_stage[record.at("stage").get<std::string>()] = epoch_figures(epoch_result(record));
  history = by_stage;
  return shown;
}

Json check_model(const std::string& path) {
  ModelReader file(path);
  Json summary = file.summary();
  file.guarded([&] { return shown_to_people(summary); });  // Which checks the shape of the history.
  return summary;
}

}  // namespace

void add_info(Command& program) {
  const auto path = std::make_shared<std::string>();
  Command command = program.command("info", "Check a model file and show what it holds");
  command.option("MODEL", *path, "A model or checkpoint").required();
  command.action([path] { return check_model(*path); },
                 [](const Json& summary) { print_fields(shown_to_people(summary)); });
}

}  // namespace onward::cli
