#pragma once

#include "onward/server/api.h"

namespace onward::server {

// Serves models from construction until destruction, which finishes the requests under way.
class Server {
 public:
  Server(const std::vector<std::string>& paths, const Device& device, const HttpSettings& settings,
         const std::string& token, const Log& log)
      : log_(log),
        listener_(settings),
        models_(load_models(paths, device)),
        api_(models_, listener_, token, settings.threads, log) {
    listener_.start(api_);
  }
  ~Server() { listener_.stop(); }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  const Listener& listener() const { return listener_; }

  // Call this a few times a second, and replaced model files go live.
  void refresh() {
    // Loading must not take every core from the requests.
    const ThreadLimit alone(1);
    for (ServedModel& model : models_) model.refresh(log_);
  }

 private:
  Log log_;
  Listener listener_;
  Models models_;
  Api api_;
};

}  // namespace onward::server
