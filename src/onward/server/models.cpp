#include "onward/server/models.h"

#include <filesystem>

#include "onward/base/request_error.h"
#include "onward/table/text.h"

namespace onward::server {

ServedModel::ServedModel(std::string path, Device device)
    : path_(std::move(path)),
      name_(std::filesystem::path(path_).stem()),
      device_(std::move(device)),
      seen_(os::file_stamp(path_)),
      tried_(seen_),
      state_{load()},
      kind_(state_.engine->kind()) {}

ServedModel::State ServedModel::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

std::shared_ptr<const queries::Engine> ServedModel::load() const {
  return std::make_shared<const queries::Engine>(queries::Engine::load(path_, device_));
}

void ServedModel::refresh(const Log& log) {
  const os::FileStamp now = os::file_stamp(path_);
  if (std::exchange(seen_, now) != now || std::exchange(tried_, now) == now) return;
  State next = state();
  try {
    const auto engine = load();
    if (engine->kind() != kind_)
      throw InputError("{} is a model of {}, not of {}", path_, engine->kind(), kind_);
    next = {engine, next.version + 1, next.refusals};
    log(fmt::format("{}: version {} is live", name_, next.version));
  } catch (const std::exception& error) {
    ++next.refusals;
    next.stale = true;
    log(fmt::format("{}: version {} keeps serving, as the new file was refused: {}", name_, next.version,
                    error.what()));
  }
  // The old version is freed after the lock is let go.
  const std::lock_guard lock(mutex_);
  std::swap(state_, next);
}

Models load_models(const std::vector<std::string>& paths, const Device& device) {
  Models models;
  for (const std::string& path : paths) {
    const ServedModel& added = models.emplace_back(path, device);
    const auto is_namesake = [&](const ServedModel& model) {
      return model.name() == added.name() && model.kind() == added.kind();
    };
    if (std::ranges::count_if(models, is_namesake) > 1)
      throw InputError(
          "{} is a second model named '{}'; requests name a model by its file's stem, so rename one", path,
          added.name());
  }
  return models;
}

const ServedModel& choose_model(const Models& models, std::string_view kind, const std::string& name) {
  const auto fits = [&](const ServedModel& model) {
    return model.kind() == kind && (name.empty() || name == model.name());
  };
  if (std::ranges::count_if(models, fits) == 1) return *std::ranges::find_if(models, fits);

  std::string names;
  for (const ServedModel& model : models) {
    if (model.kind() == kind) names += (names.empty() ? "" : ", ") + model.name();
  }
  if (names.empty()) throw RequestError(RequestError::kNotFound, "this server has no model of {}", kind);
  if (name.empty()) {
    throw RequestError(RequestError::kBadRequest,
                       "there are several models of {}; set \"model\" to one of: {}", kind, names)
        .about("model");
  }
  throw RequestError(RequestError::kNotFound, "no model of {} is named {}; choose from: {}", kind,
                     table::excerpt(name), names)
      .about("model");
}

}  // namespace onward::server
