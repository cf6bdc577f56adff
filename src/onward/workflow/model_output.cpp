#include "onward/workflow/model_output.h"

#include <filesystem>

#include "onward/base/error.h"
#include "onward/base/output_file.h"
#include "onward/workflow/losses.h"

namespace onward::workflow {
namespace {

namespace fs = std::filesystem;

constexpr const char *kCheckpointEnding = ".checkpoint", *kRejectedEnding = ".rejected";

template <class Model>
struct Traits;
template <>
struct Traits<sessions::Model> {
  static constexpr FileKind kKind = FileKind::kSessionModel;
  static constexpr auto kLoad = sessions::load_model;
};
template <>
struct Traits<routes::Model> {
  static constexpr FileKind kKind = FileKind::kRouteModel;
  static constexpr auto kLoad = routes::load_model;
};

// Why the model must not go to the path, as a clause about it, or "".
template <class Model>
std::string objection_to(const Model& model, const std::string& path) {
  const Json training = Json::parse(model.training);
  if (training.contains("diverged")) return "diverged in training; lower --learning-rate";
  if (!fs::is_regular_file(path)) return "";
  try {
    const Model old = Traits<Model>::kLoad(path, {});
    const Json old_training = Json::parse(old.training);
    if (old_training.contains("diverged")) return "";
    std::string loss = loss_from(old, model);
    if (loss.empty() && training.contains("no_better_than_guessing") &&
        !old_training.contains("no_better_than_guessing"))
      return "predicts no better than guessing";
    return loss;
  } catch (const InputError&) {
    return "";  // A damaged model is worth nothing.
  }
}

void refuse_outright(const std::string& objection) {
  if (!objection.empty()) throw InputError("the model {}. To have it all the same, use --force", objection);
}

// Calls `write(where)` with the path, or with the one beside it and then refuses.
template <class Model, class Write>
void pass_gate(const Model& model, const std::string& path, bool force, bool keep_rejected,
               const Write& write) {
  check_output(path, {}, Traits<Model>::kKind);
  const std::string objection = force ? "" : objection_to(model, path);
  if (objection.empty()) return write(path);
  if (!keep_rejected) refuse_outright(objection);
  try {
    write(path + kRejectedEnding);
  } catch (const InputError& error) {
    throw InputError("the new model {}. Nor can it be kept aside: {}", objection, error.what());
  }
  throw InputError(
      "{0} {1}, because the new model {2}. It is kept as {0}{3}; to accept it, rename it or use --force",
      path, fs::exists(path) ? "stays as it was" : "was not written", objection, kRejectedEnding);
}

template <class Model>
void save(const Model& model, const std::string& path, bool force) {
  pass_gate(model, path, force, !is_stream(path),
            [&](const std::string& where) { to_file(model).write(where); });
}

void write_in_place_of(const std::string& checkpoint, const ModelWriter& model, const std::string& path) {
  try {
    model.write(path);
  } catch (const std::system_error& error) {
    // The checkpoint is larger than the model, so it may be all that is in the way.
    const bool full = error.code().value() == ENOSPC || error.code().value() == EDQUOT;
    if (!full || checkpoint.empty() || !fs::remove(checkpoint)) throw;
    model.write(path);
  }
  if (!checkpoint.empty()) fs::remove(checkpoint);
}

}  // namespace

void save_model(const sessions::Model& model, const std::string& path, bool force) {
  save(model, path, force);
}

void save_model(const routes::Model& model, const std::string& path, bool force) { save(model, path, force); }

ModelOutput::ModelOutput(const TrainingRun& run, const std::vector<std::string>& inputs, FileKind kind)
    : path_(run.output), force_(run.force) {
  if (path_) check_output(*path_, inputs, kind);
  run.report().check({inputs});
  if (!path_ || is_stream(*path_)) return;
  checkpoint_ = *path_ + kCheckpointEnding;
  check_output(checkpoint_, inputs, kind);
}

template <class Model>
void ModelOutput::finish(const Model& model) const {
  if (!path_) return refuse_outright(force_ ? "" : objection_to(model, ""));
  pass_gate(model, *path_, force_, !checkpoint_.empty(),
            [&](const std::string& where) { write_in_place_of(checkpoint_, to_file(model), where); });
}

template void ModelOutput::finish(const sessions::Model&) const;
template void ModelOutput::finish(const routes::Model&) const;

}  // namespace onward::workflow
