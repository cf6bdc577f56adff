#include "onward/train/model_output.h"

#include <filesystem>

#include "onward/base/output_file.h"

namespace onward {

ModelOutput::ModelOutput(std::string path, const std::vector<std::string>& inputs) : path_(std::move(path)) {
  check_output(path_, inputs);
  if (std::filesystem::is_other(path_)) return;
  checkpoint_ = path_ + ".checkpoint";
  check_output(checkpoint_, inputs);
}

void ModelOutput::finish(const ModelWriter& model) const {
  model.write(path_);
  if (!checkpoint_.empty()) std::filesystem::remove(checkpoint_);
}

}  // namespace onward
