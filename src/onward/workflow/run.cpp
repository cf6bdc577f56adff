#include "onward/workflow/run.h"

#include "onward/report/report.h"

namespace onward::workflow {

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
