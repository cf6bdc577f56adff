#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "onward/backend/device.h"
#include "onward/table/source.h"
#include "onward/train/monitor.h"

// Whole jobs, from the user's files to a summary, as the command line and Python both offer them. What was
// assumed or skipped on the way goes to a Monitor, as notes.
namespace onward::workflow {

inline void pass_notes(Monitor& monitor, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) monitor.on_note(note);
}

// Adds to an evaluation what share of the test's `units` the model has learned from and, if any, a warning.
void add_learned_share(Json& result, std::optional<double> share, const char* units, Monitor& monitor);

// A web page of results, if the user wants one.
struct Report {
  std::string path;
  std::string model_file{};  // Which names the model on the page. Empty if the user has not given it one.

  bool wanted() const { return !path.empty(); }
  // Refuses a path that would replace the model or one of these files.
  void check(std::initializer_list<std::vector<std::string>> inputs) const;
  // `findings` has the figures and the errors, if there are any.
  void write(const std::string& kind, const Json& settings, const std::string& training, Json findings) const;
};

// What a run of training gives, besides its files.
template <class Trained>
struct Fitted {
  Trained trained;
  Json summary;
};

// What training either kind of model takes.
struct TrainingRun {
  std::optional<std::string> output{};  // With none, no model and no checkpoint is written.
  std::string recipe{};                 // Empty for the default.
  Json changes = Json::object();        // To the recipe's settings.
  Device device{};
  std::string report_path{};
  bool force = false;  // Writes the model even if save_model() would refuse it.

  std::string recipe_or_default() const { return recipe.empty() ? "tuned" : recipe; }
  Report report() const { return {report_path, output.value_or("")}; }
};

}  // namespace onward::workflow
