#include "onward/workflow/run.h"

#include <fmt/core.h>

#include "onward/report/report.h"

namespace onward::workflow {

void add_learned_share(Json& result, std::optional<double> share, const char* units, Monitor& monitor) {
  result["learned_share"] = share ? Json(*share) : Json();
  if (share.value_or(0) == 0) return;
  const std::string warning =
      fmt::format("The model learned from {} of these {}, so the figures are better than new {} would give",
                  *share > 0.995 ? "all" : fmt::format("about {:.0f}%", 100 * *share), units, units);
  result["warning"] = warning;
  monitor.on_note(warning);
}

void Report::check(std::initializer_list<std::vector<std::string>> inputs) const {
  std::vector<std::string> files{model_file};
  for (const auto& group : inputs) files.insert(files.end(), group.begin(), group.end());
  if (wanted()) report::check_path(path, files);
}

void Report::write(const std::string& kind, const Json& settings, const std::string& training,
                   Json findings) const {
  const std::string name = model_file.empty() ? "Onward" : model_file.substr(model_file.rfind('/') + 1);
  findings.update(
      {{"kind", kind}, {"model", name}, {"settings", settings}, {"training", Json::parse(training)}});
  report::write(path, findings);
}

}  // namespace onward::workflow
