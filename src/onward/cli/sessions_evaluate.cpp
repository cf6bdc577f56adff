#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/cli/training.h"

namespace onward::cli {
namespace {

struct TestArguments {
  std::string model;
  std::vector<std::string> tests, training;
  clicks::LogOptions log_options;
  std::string report;
  Device device;
};

Json run(const TestArguments& arguments) {
  const sessions::Model model = sessions::load_model(arguments.model, arguments.device);
  return workflow::evaluate_sessions(sessions::Recommender(model), arguments.tests, arguments.training,
                                     arguments.log_options, {arguments.report, arguments.model}, notes());
}

std::string percent(const Json& figures, const std::string& name) {
  return figures.contains(name) ? fmt::format("{:.2f}", 100 * figures[name].get<double>()) : "-";
}

std::string with_interval(const Json& figures, const std::string& name) {
  const Json& interval = figures[name + "_interval"];
  return fmt::format("{} ({:.1f}-{:.1f})", percent(figures, name), 100 * interval[0].get<double>(),
                     100 * interval[1].get<double>());
}

std::vector<std::string> table_row(const std::string& name, const Json& figures) {
  const auto both = [&](const Json& part) {
    return percent(part, "recall@20") + " / " + percent(part, "mrr@20");
  };
  return {name,
          with_interval(figures, "recall@20"),
          with_interval(figures, "mrr@20"),
          percent(figures, "ndcg@20"),
          percent(figures, "coverage@20"),
          both(figures["repeats"]),
          both(figures["new_items"])};
}

void print(const Json& result) {
  std::vector<std::vector<std::string>> rows{
      {"%", "recall@20", "mrr@20", "ndcg@20", "coverage", "repeats", "new items"},
      table_row("model", result)};
  const Json baselines = result.value("baselines", Json::object());
  for (const auto& baseline : baselines.items()) rows.push_back(table_row(baseline.key(), baseline.value()));
  print_table(rows);
  print_warning(result);
  const auto count = [](const Json& number) { return number.get<std::size_t>(); };
  fmt::print(
      "\nBrackets hold 95% intervals by session; the last two columns hold recall / MRR.\n"
      "{} examples from {} sessions: {} repeats, {} unknown targets (misses), {} given the popular "
      "fallback.\n",
      count(result["examples"]), count(result["sessions"]), count(result["repeats"]["examples"]),
      count(result["unknown_targets"]), count(result["fallbacks"]));
}

}  // namespace

void add_sessions_evaluate(Command& sessions) {
  const auto arguments = std::make_shared<TestArguments>();
  Command command =
      sessions.command("evaluate", "Measure how well a model predicts each next click of other sessions");
  command.option("MODEL", arguments->model, "A session model").required();
  command.option("TEST", arguments->tests, "Sessions that the model has not learned from").required();
  command.option("--baselines", arguments->training,
                 "The training log, to fit simple methods for comparison; repeatable");
  add_report_option(command, arguments->report);
  add_log_options(command, arguments->log_options);
  add_compute_options(command, arguments->device);
  command.action([arguments] { return run(*arguments); }, print);
}

}  // namespace onward::cli
