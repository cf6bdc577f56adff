#pragma once

#include "onward/base/stopwatch.h"
#include "onward/queries/query.h"
#include "onward/server/http.h"
#include "onward/server/metrics.h"
#include "onward/server/workers.h"

namespace onward::server {

// Turns requests into queries, and their answers into responses.
class Api final : public Handler {
 public:
  // With an empty token, none is needed.
  Api(const Models& models, const Listener& listener, std::string token, std::size_t threads, Log log);

  std::optional<Response> screen(const Request& request) override;
  void answer(std::vector<Call> calls) override;
  Response refuse(int status, const std::string& cause) override;

 private:
  // A page or one of OSRM's services to GET, or a query to POST.
  struct Endpoint {
    std::string_view path{};
    bool is_public = false;
    std::function<Response()> page{};
    const queries::Query* query = nullptr;
    bool is_batch = false, is_osrm = false;

    Response failure(int status, const std::string& cause) const;
  };

  struct Entry;
  struct Job;

  void add(const std::string& path, Endpoint endpoint);
  void add_pages();
  const Endpoint* endpoint_of(std::string_view path) const;

  void read(Job& job);
  void ask(const Endpoint& endpoint, std::vector<Entry*> entries);
  void answer_together(std::vector<Job>& jobs);
  bool advance(Job& job);
  std::optional<Response> answer_entries(Job& job, const Stopwatch& clock);
  Response failure_of(const std::exception_ptr& thrown, const Endpoint& endpoint) const;
  void reply(Job& job, Response response);

  const Models& models_;
  const Listener& listener_;
  std::string token_;
  Log log_;
  std::map<std::string, Endpoint, std::less<>> endpoints_;
  Metrics metrics_;
  Workers workers_;
};

}  // namespace onward::server
