#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "onward/base/os.h"
#include "onward/queries/engine.h"

namespace onward::server {

// Hears what an operator should know. Any thread may call it.
using Log = std::function<void(const std::string& line)>;

// A model file, and the last version of it that could be loaded.
class ServedModel {
 public:
  ServedModel(std::string path, Device device);

  const std::string& name() const { return name_; }
  const std::string& kind() const { return kind_; }

  struct State {
    std::shared_ptr<const queries::Engine> engine;  // Requests hold on to it, so they outlast a swap.
    std::size_t version = 1, refusals = 0;
    bool stale = false;  // The file now there was refused.
  };
  State state() const;

  // Loads the file if it has changed, and has then stayed the same since the last call. For one thread.
  void refresh(const Log& log);

 private:
  std::shared_ptr<const queries::Engine> load() const;

  std::string path_, name_;
  Device device_;
  os::FileStamp seen_, tried_;
  mutable std::mutex mutex_;
  State state_;
  std::string kind_;
};

using Models = std::deque<ServedModel>;

Models load_models(const std::vector<std::string>& paths, const Device& device);

// The model of that kind with that name, or the only one if the name is empty.
const ServedModel& choose_model(const Models& models, std::string_view kind, const std::string& name);

}  // namespace onward::server
