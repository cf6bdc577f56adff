#include "onward/server/models.h"

#include <sys/stat.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/store/model_file.h"
#include "onward/table/text.h"

namespace onward::server {

std::vector<Json> Service::answer_all(std::string_view query, std::span<const Json* const> requests) const {
  std::vector<Json> answers;
  for (const Json* request : requests) {
    try {
      answers.push_back(answer(query, *request));
    } catch (const InputError& error) {
      answers.push_back({{"error", error.what()}});
    }
  }
  return answers;
}

ServedModel::ServedModel(std::string path, Device device)
    : path_(std::move(path)),
      name_(std::filesystem::path(path_).stem()),
      device_(std::move(device)),
      seen_(stamp()),
      tried_(seen_),
      kind_(ModelReader(path_).kind()),
      state_{load()} {}

ServedModel::State ServedModel::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

// Follows links, so that turning a link to another file counts as a change.
ServedModel::Stamp ServedModel::stamp() const {
  struct stat file {};
  if (::stat(path_.c_str(), &file) != 0) return {};
  return {static_cast<long long>(file.st_ino), file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

std::unique_ptr<Service> ServedModel::load() const {
  return (kind_ == "routes" ? serve_routes : serve_sessions)(path_, device_);
}

void ServedModel::refresh(const Log& log) {
  const Stamp now = stamp();
  if (std::exchange(seen_, now) != now || std::exchange(tried_, now) == now) return;
  State next = state();
  try {
    next = {load(), next.version + 1, next.refusals};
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

const ServedModel& choose_model(const Models& models, const std::string& kind, const Json& request) {
  const auto name = request.find("model");
  const auto fits = [&](const ServedModel& model) {
    return model.kind() == kind &&
           (name == request.end() || name->get_ref<const std::string&>() == model.name());
  };
  if (std::ranges::count_if(models, fits) == 1) return *std::ranges::find_if(models, fits);

  std::string names;
  for (const ServedModel& model : models) {
    if (model.kind() == kind) names += (names.empty() ? "" : ", ") + model.name();
  }
  if (names.empty()) throw InputError("this server has no model of {}", kind);
  if (name == request.end())
    throw InputError("there are several models of {}; set \"model\" to one of: {}", kind, names);
  throw InputError("no model of {} is named {}; choose from: {}", kind,
                   table::excerpt(name->get<std::string>()), names);
}

}  // namespace onward::server
