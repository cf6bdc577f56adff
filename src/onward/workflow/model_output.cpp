#include "onward/workflow/model_output.h"

#include <filesystem>

#include "onward/base/output_file.h"

namespace onward::workflow {

void save_model(const sessions::Model& model, const std::string& path, bool /*force*/) {
  to_file(model).write(path);
}

void save_model(const routes::Model& model, const std::string& path, bool /*force*/) {
  to_file(model).write(path);
}

ModelOutput::ModelOutput(const TrainingRun& run, const std::vector<std::string>& inputs, FileKind kind)
    : path_(run.output) {
  check_output(path_, inputs, kind);
  run.report().check({inputs});
  if (!run.kept || std::filesystem::is_other(path_)) return;
  checkpoint_ = path_ + ".checkpoint";
  check_output(checkpoint_, inputs, kind);
}

void ModelOutput::finish(const ModelWriter& model) const {
  model.write(path_);
  if (!checkpoint_.empty()) std::filesystem::remove(checkpoint_);
}

}  // namespace onward::workflow
