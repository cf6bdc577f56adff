#pragma once

#include <string>
#include <vector>

#include "onward/store/model_file.h"
#include "onward/workflow/run.h"

namespace onward::workflow {

// Where a training run ends up: the model's path, and beside it a checkpoint until the model is written.
class ModelOutput {
 public:
  // Refuses a path for the model or its report that cannot be written, before any time is spent on training.
  ModelOutput(const TrainingRun& run, const std::vector<std::string>& inputs);

  // Empty if the model goes to a pipe, a device or a scratch file.
  const std::string& checkpoint() const { return checkpoint_; }
  void finish(const ModelWriter& model) const;

 private:
  std::string path_, checkpoint_;
};

}  // namespace onward::workflow
