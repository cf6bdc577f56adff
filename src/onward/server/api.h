#pragma once

#include "onward/server/http.h"
#include "onward/server/metrics.h"
#include "onward/server/openapi.h"
#include "onward/server/schema.h"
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
  // Either a page to GET or a query to POST.
  struct Endpoint {
    std::string_view path{};
    bool is_public = false;
    std::function<Response()> page{};
    const QueryType* query = nullptr;
    bool is_batch = false;
    std::optional<Schema> schema{};
  };

  void add(const std::string& path, Endpoint endpoint);
  void add_pages(const Json& document);
  void add_queries(const Json& document);

  void serve(const Endpoint& endpoint, std::span<Call> calls);
  std::vector<Response> respond(const Endpoint& endpoint, std::span<const Call> calls);
  Response respond_to_batch(const Endpoint& endpoint, const Json& requests);
  std::vector<Json> ask(const QueryType& query, std::span<const Json> requests);
  void reply(const Endpoint& endpoint, Call& call, Response response);

  const Models& models_;
  const Listener& listener_;
  std::string token_;
  Log log_;
  std::map<std::string, Endpoint> endpoints_;
  Metrics metrics_;
  Workers workers_;
};

}  // namespace onward::server
