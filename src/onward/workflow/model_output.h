#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/base/file_kind.h"
#include "onward/routes/model/model.h"
#include "onward/sessions/model/model.h"
#include "onward/workflow/run.h"

namespace onward::workflow {

// Writes a model, unless its training diverged or it lacks much of what the model at the path knew. Such a
// one is written to PATH.rejected, and refused with the cause. `force` writes it to the path all the same.
void save_model(const sessions::Model& model, const std::string& path, bool force);
void save_model(const routes::Model& model, const std::string& path, bool force);

// Where a training run ends up: the model's path, and beside it a checkpoint until the model is written.
class ModelOutput {
 public:
  // Refuses a path for the model or its report that cannot be written, before any time is spent on training.
  ModelOutput(const TrainingRun& run, const std::vector<std::string>& inputs, FileKind kind);

  // Empty if the model goes to a pipe, a device or no file.
  const std::string& checkpoint() const { return checkpoint_; }
  // As save_model(), for either kind of model. With no path, it only refuses one that diverged.
  template <class Model>
  void finish(const Model& model) const;

 private:
  std::optional<std::string> path_;
  std::string checkpoint_;
  bool force_;
};

}  // namespace onward::workflow
