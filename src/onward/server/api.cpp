#include "onward/server/api.h"

#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/stopwatch.h"
#include "onward/report/files.h"
#include "onward/server/access.h"
#include "onward/server/files.h"
#include "onward/table/text.h"

namespace onward::server {
namespace {

// A recommendation with a larger body goes to the workers.
constexpr std::size_t kQuickBody = 4096;
// How long one batch may keep a worker. The time is checked between its slices.
constexpr double kBatchSeconds = 10;

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Response failure(int status, const std::string& cause) {
  Response response{status, text_of({{"error", cause}})};
  if (status == 401) response.headers = {{"WWW-Authenticate", "Bearer"}};
  if (status == 503) response.headers = {{"Retry-After", "1"}};
  return response;
}

Response web_file(std::string_view name, std::string_view text) {
  const char* type = name.ends_with(".js")    ? "text/javascript; charset=utf-8"
                     : name.ends_with(".css") ? "text/css; charset=utf-8"
                                              : "text/html; charset=utf-8";
  return {200,
          std::string(text),
          type,
          {{"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}}};
}

Json describe(const Models& models) {
  Json list = Json::array();
  for (const ServedModel& model : models) {
    const ServedModel::State state = model.state();
    list.emplace_back(Json{{"name", model.name()},
                           {"kind", model.kind()},
                           {"version", state.version},
                           {"stale", state.stale}})
        .update(state.service->describe());
  }
  return {{"models", std::move(list)}};
}

}  // namespace

Api::Api(const Models& models, const Listener& listener, std::string token, std::size_t threads, Log log)
    : models_(models),
      listener_(listener),
      token_(std::move(token)),
      log_(std::move(log)),
      workers_(threads) {
  Json document = openapi_document();
  if (!token_.empty()) document["security"] = Json::array({Json{{"token", Json::array()}}});
  add_pages(document);
  add_queries(document);
}

void Api::add(const std::string& path, Endpoint endpoint) {
  auto& [key, added] = *endpoints_.emplace(path, std::move(endpoint)).first;
  added.path = key;
}

void Api::add_pages(const Json& document) {
  const auto add_public = [&](const std::string& path, const Response& response) {
    add(path, {.is_public = true, .page = [response] { return response; }});
  };
  add_public("/healthz", {200, text_of({{"status", "ok"}})});
  add_public("/openapi.json", {200, text_of(document)});
  add_public("/", web_file("index.html", files().at("index.html")));
  for (const auto* folder : {&files(), &report::files()}) {
    for (const auto& [name, text] : *folder) {
      if (name.ends_with(".js") || name.ends_with(".css"))
        add_public(fmt::format("/web/{}", name), web_file(name, text));
    }
  }
  add("/v1/models", {.page = [this] { return Response{200, text_of(describe(models_))}; }});
  add("/metrics", {.page = [this] {
        return Response{200, metrics_.text(models_, listener_.open_connections()),
                        "text/plain; version=0.0.4; charset=utf-8"};
      }});
}

void Api::add_queries(const Json& document) {
  const auto add_query = [&](const std::string& path, const QueryType& query, bool is_batch) {
    const Json& body = document["paths"][path]["post"]["requestBody"];
    add(path, {.query = &query,
               .is_batch = is_batch,
               .schema = Schema(document, body["content"]["application/json"]["schema"])});
  };
  for (const QueryType& query : query_types()) {
    add_query(fmt::format("/v1/{}", query.name), query, false);
    if (query.in_batches) add_query(fmt::format("/v1/{}/batch", query.name), query, true);
  }
}

Response Api::refuse(int status, const std::string& cause) {
  metrics_.count_refusal(status);
  return failure(status, cause);
}

std::optional<Response> Api::screen(const Request& request) {
  const auto found = endpoints_.find(request.path);
  if (found == endpoints_.end())
    return refuse(
        404, fmt::format("there is no endpoint {}; /openapi.json lists them", table::excerpt(request.path)));
  const Endpoint& endpoint = found->second;
  if (request.method != (endpoint.page ? "GET" : "POST")) {
    const char* allowed = endpoint.page ? "GET, HEAD" : "POST";
    Response response = refuse(405, fmt::format("{} takes only {}", endpoint.path, allowed));
    response.headers = {{"Allow", allowed}};
    return response;
  }
  if (endpoint.is_public) return std::nullopt;
  if (!token_.empty() && !holds_token(request.authorization, token_))
    return refuse(401, "this server needs its token, in the header Authorization: Bearer TOKEN");
  if (token_.empty() && listener_.is_loopback() && !is_local_name(request.host)) {
    return refuse(403, fmt::format("a server on loopback with no token does not answer to the name {}; have "
                                   "the proxy send Host: localhost, or set a token",
                                   table::excerpt(request.host)));
  }
  return std::nullopt;
}

void Api::answer(std::vector<Call> calls) {
  std::vector<Call> together;
  for (Call& call : calls) {
    const Endpoint& endpoint = endpoints_.at(call.request.path);
    if (endpoint.page) {
      reply(endpoint, call, endpoint.page());
    } else if (endpoint.path == "/v1/recommend" && call.request.body.size() <= kQuickBody) {
      together.push_back(std::move(call));
    } else if (const auto slow = std::make_shared<Call>(std::move(call));
               !workers_.offer([this, &endpoint, slow] {
                 serve(endpoint, {slow.get(), 1});
               })) {
      reply(endpoint, *slow,
            failure(503, fmt::format("{} requests are waiting already; retry", Workers::kLongestQueue)));
    }
  }
  if (!together.empty()) serve(endpoints_.at("/v1/recommend"), together);
}

void Api::serve(const Endpoint& endpoint, std::span<Call> calls) {
  std::vector<Response> responses;
  try {
    responses = respond(endpoint, calls);
  } catch (const std::exception& error) {
    log_(fmt::format("{} failed: {}", endpoint.path, error.what()));
    responses.assign(calls.size(), failure(500, "the server failed; its log has the cause"));
  }
  for (std::size_t i = 0; i < calls.size(); ++i) reply(endpoint, calls[i], std::move(responses[i]));
}

std::vector<Response> Api::respond(const Endpoint& endpoint, std::span<const Call> calls) {
  std::vector<Response> responses(calls.size());
  std::vector<Json> requests;
  std::vector<Response*> waiting;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    try {
      Json request = endpoint.schema->read(calls[i].request.body);
      if (endpoint.is_batch) {
        responses[i] = respond_to_batch(endpoint, request["requests"]);
        continue;
      }
      requests.push_back(std::move(request));
      waiting.push_back(&responses[i]);
    } catch (const InputError& error) {
      responses[i] = failure(400, error.what());
    }
  }
  const std::vector<Json> answers = ask(*endpoint.query, requests);
  for (std::size_t i = 0; i < answers.size(); ++i)
    *waiting[i] = {answers[i].contains("error") ? 404 : 200, text_of(answers[i])};
  return responses;
}

// A slice at a time, since answers take far less memory as text.
Response Api::respond_to_batch(const Endpoint& endpoint, const Json& requests) {
  const std::size_t slice = endpoint.path == "/v1/recommend/batch" ? 64 : 1;
  const Stopwatch clock;
  std::string results;
  for (std::span<const Json> rest = requests.get_ref<const Json::array_t&>(); !rest.empty();) {
    if (clock.seconds() > kBatchSeconds)
      return failure(503, fmt::format("the batch took more than {} s; send smaller ones", kBatchSeconds));
    const std::size_t count = std::min(slice, rest.size());
    for (const Json& result : ask(*endpoint.query, rest.first(count)))
      results.append(results.empty() ? "" : ",").append(text_of(result));
    rest = rest.subspan(count);
  }
  return {200, R"({"results":[)" + results + "]}"};
}

// Each model gets all of its requests at once.
std::vector<Json> Api::ask(const QueryType& query, std::span<const Json> requests) {
  std::vector<Json> answers(requests.size());
  std::map<const ServedModel*, std::vector<const Json*>> groups;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    try {
      groups[&choose_model(models_, query.kind, requests[i])].push_back(&requests[i]);
    } catch (const InputError& error) {
      answers[i] = {{"error", error.what()}};
    }
  }
  for (const auto& [model, group] : groups) {
    metrics_.count_batch(group.size());
    std::vector<Json> found = model->state().service->answer_all(query.name, group);
    for (std::size_t i = 0; i < group.size(); ++i) answers[group[i] - requests.data()] = std::move(found[i]);
  }
  return answers;
}

void Api::reply(const Endpoint& endpoint, Call& call, Response response) {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - call.request.received;
  metrics_.count_response(endpoint.path, response.status, taken.count());
  call.reply(std::move(response));
}

}  // namespace onward::server
