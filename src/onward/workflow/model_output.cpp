#include "onward/workflow/model_output.h"

#include <filesystem>

#include "onward/base/output_file.h"

namespace onward::workflow {

ModelOutput::ModelOutput(const TrainingRun& run, const std::vector<std::string>& inputs) : path_(run.output) {
  check_output(path_, inputs);
  run.report().check({inputs});
  if (!run.kept || std::filesystem::is_other(path_)) return;
  checkpoint_ = path_ + ".checkpoint";
  check_output(checkpoint_, inputs);
}

void ModelOutput::finish(const ModelWriter& model) const {
  model.write(path_);
  if (!checkpoint_.empty()) std::filesystem::remove(checkpoint_);
}

}  // namespace onward::workflow
