#include <nlohmann/json.hpp>

#include "onward/cli/commands.h"
#include "onward/cli/training.h"
#include "onward/store/model_file.h"

namespace onward::cli {
namespace {

void print_info(const Json& summary) {
  Json shown = summary;
  shown.erase("checkpoint");
  Json& history = shown["training"]["history"];
  Json by_stage = Json::object();
  for (const Json& record : history) by_stage[record["stage"].get<std::string>()] = stage_figures(record);
  history = by_stage;
  print_fields(shown);
}

}  // namespace

void add_info(Command& program) {
  const auto path = std::make_shared<std::string>();
  Command command = program.command("info", "Check a model file and show what it holds");
  command.option("MODEL", *path, "A model or checkpoint").required();
  command.action([path] { return ModelReader(*path).summary(); }, print_info);
}

}  // namespace onward::cli
