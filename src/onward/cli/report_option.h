#pragma once

#include <nlohmann/json.hpp>

#include "onward/cli/command.h"
#include "onward/report/report.h"

namespace onward::cli {

// --report, and what a command gathers for it.
class ReportOption {
 public:
  explicit ReportOption(std::string path = {}) : path_(std::move(path)) {}

  void add_to(Command& command) {
    command.option("--report", path_, "Also write the results as one self-contained web page, FILE.html");
  }

  bool wanted() const { return !path_.empty(); }

  // Takes each group of files that the command reads or writes.
  void check(std::initializer_list<std::vector<std::string>> groups) const {
    std::vector<std::string> files;
    for (const auto& group : groups) files.insert(files.end(), group.begin(), group.end());
    if (wanted()) report::check_path(path_, files);
  }

  // `findings` has the figures and the errors, if there are any.
  void write(const std::string& kind, const std::string& model, const Json& settings,
             const std::string& training, Json findings) const {
    findings.update({{"kind", kind},
                     {"model", model.substr(model.rfind('/') + 1)},
                     {"settings", settings},
                     {"training", Json::parse(training)}});
    report::write(path_, findings);
  }

 private:
  std::string path_;
};

}  // namespace onward::cli
