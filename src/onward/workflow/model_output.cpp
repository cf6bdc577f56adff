#include "onward/workflow/model_output.h"

#include <filesystem>
#include <fstream>

#include "onward/base/error.h"
#include "onward/base/output_file.h"

namespace onward::workflow {
namespace {

// With the model's name forgotten, as in `-o logs/*.csv`, the first log would be taken for it. A model that
// is cut off or damaged further on may still be replaced.
void refuse_other_file(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return;
  std::string start(9, ' ');
  if (std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount() == 0) return;
  if (!start.ends_with(std::string_view("\0\0{", 3)))
    throw InputError("the output {} exists and is not a model; choose another name, or delete it", path);
}

}  // namespace

ModelOutput::ModelOutput(const TrainingRun& run, const std::vector<std::string>& inputs) : path_(run.output) {
  check_output(path_, inputs);
  refuse_other_file(path_);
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
