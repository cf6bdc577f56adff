#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "onward/backend/device.h"
#include "onward/base/json.h"

namespace onward::server {

// One version of a model, ready for questions from any thread.
class Service {
 public:
  virtual ~Service() = default;

  // What the page and other clients need to know before they ask.
  virtual Json describe() const = 0;
  // The request has passed its schema. Throws an InputError if the model has no answer.
  virtual Json answer(std::string_view query, const Json& request) const = 0;
  // An answer or {"error": cause} for each.
  virtual std::vector<Json> answer_all(std::string_view query, std::span<const Json* const> requests) const;
};

std::unique_ptr<Service> serve_sessions(const std::string& path, const Device& device);
std::unique_ptr<Service> serve_routes(const std::string& path, const Device& device);

// Hears what an operator should know. Any thread may call it.
using Log = std::function<void(const std::string& line)>;

// A model file, and the last version of it that could be loaded.
class ServedModel {
 public:
  ServedModel(std::string path, Device device);

  const std::string& name() const { return name_; }
  const std::string& kind() const { return kind_; }

  struct State {
    std::shared_ptr<const Service> service;  // Requests hold on to it, so they outlast a swap.
    std::size_t version = 1, refusals = 0;
    bool stale = false;  // The file now there was refused.
  };
  State state() const;

  // Loads the file if it has changed, and has then stayed the same since the last call. For one thread.
  void refresh(const Log& log);

 private:
  using Stamp = std::array<long long, 4>;
  Stamp stamp() const;
  std::unique_ptr<Service> load() const;

  std::string path_, name_;
  Device device_;
  Stamp seen_, tried_;
  std::string kind_;
  mutable std::mutex mutex_;
  State state_;
};

using Models = std::deque<ServedModel>;

Models load_models(const std::vector<std::string>& paths, const Device& device);

// The model of that kind which the request's "model" names, or the only one.
const ServedModel& choose_model(const Models& models, const std::string& kind, const Json& request);

}  // namespace onward::server
