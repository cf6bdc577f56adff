#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "onward/queries/field.h"
#include "onward/routes/queries/navigator.h"
#include "onward/sessions/queries/recommender.h"

namespace onward::queries {

// Items and routes stay typed, as each front end has its own best form for them.
struct Answer {
  Json json{};  // All else that it says.
  std::optional<sessions::Recommendation> ranking{};
  std::optional<routes::RouteTable> routes{};
  std::exception_ptr error{};  // Only among answers that were found together: the InputError of this one.
};

// A model of either kind, ready for queries. Threads may share one.
class Engine {
 public:
  explicit Engine(sessions::Model model);
  explicit Engine(routes::Model model);
  static Engine load(const std::string& path, const Device& device = {});

  // Checks and answers a query of queries/sessions.h or queries/routes.h, as `--json` and HTTP do.
  template <class T>
  Json ask(T query) const {
    check(query.fields());
    return to_json(query.answer(*this));
  }
  // The same for the body of an HTTP request.
  Json ask(std::string_view name, const Json& request) const;

  Json to_json(Answer answer) const;

  // "sessions" or "routes".
  const char* kind() const { return recommender_ ? "sessions" : "routes"; }
  // What a client needs to know before it asks.
  Json describe() const;

  // Each refuses a model of the other kind.
  const sessions::Recommender& recommender() const;
  const routes::Navigator& navigator() const;

 private:
  std::shared_ptr<const void> model_;  // Which either of these points into.
  std::unique_ptr<const sessions::Recommender> recommender_;
  std::unique_ptr<const routes::Navigator> navigator_;
};

}  // namespace onward::queries
