#include "onward/server/api.h"

#include "onward/base/interrupt.h"
#include "onward/queries/options.h"
#include "onward/report/files.h"
#include "onward/server/access.h"
#include "onward/server/body.h"
#include "onward/server/files.h"
#include "onward/server/openapi.h"
#include "onward/server/osrm/services.h"
#include "onward/table/text.h"

namespace onward::server {
namespace {

// A larger request goes to the workers, even if it could be answered together with others.
constexpr std::size_t kQuickBody = 4096, kQuickRows = 1000;
// What one call may take of a worker's time, and of memory: the items or routes of its answer.
constexpr double kMostSeconds = 10;
constexpr std::size_t kMostRows = 256'000;
// A batch lets others have a turn after so long.
constexpr double kStepSeconds = 0.002;

// Ends a job.
struct Interruption {
  int status;
  std::string cause;
};

Response failure(int status, const std::string& cause) {
  const char* kind = status == 401 || status == 403 ? "denied"
                     : status == 404                ? "not_found"
                     : status == 500                ? "failed"
                     : status == 503                ? "busy"
                                                    : "bad_request";
  Response response{status, text_of({{"error", cause}, {"kind", kind}})};
  if (status == 401) response.headers = {{"WWW-Authenticate", "Bearer"}};
  if (status == 503) response.headers = {{"Retry-After", "1"}};
  return response;
}

Response failure(const RequestError& error) {
  Json body{{"error", error.what()}, {"kind", error.kind_name()}};
  if (!error.option().empty()) body["option"] = error.option();
  const bool is_bad = error.kind() == RequestError::kBadRequest || error.kind() == RequestError::kBadValue;
  return {is_bad ? 400 : 404, text_of(body)};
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
        .update(state.engine->describe());
  }
  return {{"models", std::move(list)}};
}

}  // namespace

Response Api::Endpoint::failure(int status, const std::string& cause) const {
  Response response = server::failure(status, cause);
  if (is_osrm) response.body = osrm::failure(status, cause);
  return response;
}

// One request to a model. A batch has many.
struct Api::Entry {
  std::unique_ptr<queries::Request> request;
  std::shared_ptr<const queries::Engine> engine;  // Null once it has its response.
  Response response;
};

struct Api::Job {
  const Endpoint* endpoint;
  Call call;
  std::optional<std::vector<Entry>> entries{};  // Once the body is read.
  std::size_t rows = 0, done = 0;
  double seconds = 0;  // Spent on it.

  Response response() {
    if (!endpoint->is_batch) return std::move(entries->front().response);
    std::string results;
    for (Entry& entry : *entries)
      results.append(results.empty() ? "" : ",").append(std::exchange(entry.response.body, {}));
    return {200, R"({"results":[)" + std::move(results) + "]}"};
  }
};

Api::Api(const Models& models, const Listener& listener, std::string token, std::size_t threads, Log log)
    : models_(models),
      listener_(listener),
      token_(std::move(token)),
      log_(std::move(log)),
      workers_(threads) {
  add_pages();
  for (const queries::Query& query : queries::all_queries()) {
    add(fmt::format("/v1/{}", query.name), {.query = &query});
    add(fmt::format("/v1/{}/batch", query.name), {.query = &query, .is_batch = true});
  }
  for (const char* service : osrm::kServices) add(service, {.is_osrm = true});
}

void Api::add(const std::string& path, Endpoint endpoint) {
  auto& [key, added] = *endpoints_.emplace(path, std::move(endpoint)).first;
  added.path = key;
}

void Api::add_pages() {
  const auto add_public = [&](const std::string& path, const Response& response) {
    add(path, {.is_public = true, .page = [response] { return response; }});
  };
  add_public("/healthz", {200, text_of({{"status", "ok"}})});
  add_public("/openapi.json", {200, text_of(openapi_document(!token_.empty()))});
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

Response Api::refuse(int status, const std::string& cause) {
  metrics_.count_refusal(status);
  return failure(status, cause);
}

// One of OSRM's services has all the paths below its own, such as /route/.
const Api::Endpoint* Api::endpoint_of(std::string_view path) const {
  auto found = endpoints_.find(path);
  if (found == endpoints_.end()) found = endpoints_.find(path.substr(0, path.find('/', 1) + 1));
  return found == endpoints_.end() ? nullptr : &found->second;
}

std::optional<Response> Api::screen(const Request& request) {
  const Endpoint* endpoint = endpoint_of(request.path);
  if (endpoint == nullptr)
    return refuse(
        404, fmt::format("there is no endpoint {}; /openapi.json lists them", table::excerpt(request.path)));
  const auto turn_away = [&](int status, const std::string& cause) {
    metrics_.count_refusal(status);
    return endpoint->failure(status, cause);
  };
  if (request.method != (endpoint->query != nullptr ? "POST" : "GET")) {
    const char* allowed = endpoint->query != nullptr ? "POST" : "GET, HEAD";
    Response response = turn_away(405, fmt::format("{} takes only {}", endpoint->path, allowed));
    response.headers = {{"Allow", allowed}};
    return response;
  }
  if (endpoint->is_public) return std::nullopt;
  if (!token_.empty() && !holds_token(request.authorization, token_))
    return turn_away(401, "this server needs its token, in the header Authorization: Bearer TOKEN");
  if (token_.empty() && listener_.is_loopback() && !is_local_name(request.host)) {
    return turn_away(403,
                     fmt::format("a server on loopback with no token does not answer to the name {}; have "
                                 "the proxy send Host: localhost, or set a token",
                                 table::excerpt(request.host)));
  }
  return std::nullopt;
}

void Api::answer(std::vector<Call> calls) {
  std::map<const Endpoint*, std::vector<Job>> quick;
  for (Call& call : calls) {
    const Endpoint& endpoint = *endpoint_of(call.request.path);
    Job job{&endpoint, std::move(call)};
    if (endpoint.page) {
      reply(job, endpoint.page());
      continue;
    }
    if (!endpoint.is_osrm && endpoint.query->answer_together != nullptr && !endpoint.is_batch &&
        job.call.request.body.size() <= kQuickBody) {
      try {
        read(job);
      } catch (...) {
        reply(job, failure_of(std::current_exception(), endpoint));
        continue;
      }
      if (job.rows <= kQuickRows) {
        quick[&endpoint].push_back(std::move(job));
        continue;
      }
    }
    const auto slow = std::make_shared<Job>(std::move(job));
    if (!workers_.offer(endpoint.path, [this, slow] { return advance(*slow); }))
      reply(*slow, endpoint.failure(503, fmt::format("{} such requests are waiting already; retry",
                                                     Workers::kLongestQueue)));
  }
  for (auto& [endpoint, jobs] : quick) answer_together(jobs);
}

// An entry that is at fault gets its response at once, and the others go on.
void Api::read(Job& job) {
  const queries::Query& query = *job.endpoint->query;
  const Json body = parse_body(std::exchange(job.call.request.body, {}));
  std::span<const Json> requests(&body, 1);
  if (job.endpoint->is_batch) requests = requests_of_batch(body).get_ref<const Json::array_t&>();
  job.entries.emplace();
  for (const Json& request : requests) {
    Entry& entry = job.entries->emplace_back();
    entry.request = query.make();
    try {
      std::string model;
      queries::Fields fields = entry.request->fields();
      fields.push_back(model_field(model));
      queries::read(fields, request);
      auto engine = choose_model(models_, query.kind, model).state().engine;
      const std::size_t rows = entry.request->rows(*engine);
      if (job.rows + rows > kMostRows)
        throw InputError("a response may list {} items or routes; ask for fewer at a time", kMostRows);
      job.rows += rows;
      entry.engine = std::move(engine);
    } catch (const InputError& error) {
      entry.response = failure(queries::with_keywords(error));
    }
  }
}

// Each model gets all of its requests at once.
void Api::ask(const Endpoint& endpoint, std::vector<Entry*> entries) {
  std::erase_if(entries, [](const Entry* entry) { return !entry->engine; });
  while (!entries.empty()) {
    const auto engine = entries.back()->engine;
    const auto first = std::partition(entries.begin(), entries.end(),
                                      [&](const Entry* entry) { return entry->engine != engine; });
    const std::span group(first, entries.end());
    std::vector<const queries::Request*> requests;
    requests.reserve(group.size());
    for (const Entry* entry : group) requests.push_back(entry->request.get());
    metrics_.count_batch(requests.size());
    std::vector<queries::Answer> answers = endpoint.query->answer_all(*engine, requests);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      *group[i] = {nullptr, nullptr,
                   answers[i].error ? failure_of(answers[i].error, endpoint)
                                    : Response{200, text_of(engine->to_json(std::move(answers[i])))}};
    }
    entries.erase(first, entries.end());
  }
}

void Api::answer_together(std::vector<Job>& jobs) {
  const Endpoint& endpoint = *jobs.front().endpoint;
  std::vector<Entry*> entries;
  entries.reserve(jobs.size());
  for (Job& job : jobs) entries.push_back(job.entries->data());
  try {
    ask(endpoint, entries);
  } catch (...) {
    const Response failed = failure_of(std::current_exception(), endpoint);
    for (Entry* entry : entries) entry->response = failed;
  }
  for (Job& job : jobs) reply(job, job.response());
}

// Does a step of a worker's job, and says whether it has replied.
bool Api::advance(Job& job) {
  const Stopwatch clock;
  const InterruptCheck check([&] {
    // Nobody reads this one, but the metrics count it, under the status that nginx uses.
    if (job.call.is_abandoned()) throw Interruption{499, "the client has gone"};
    if (job.seconds + clock.seconds() > kMostSeconds)
      throw Interruption{
          503, fmt::format("the request took more than {} s; ask for less at a time", kMostSeconds)};
  });
  std::optional<Response> response;
  try {
    InterruptCheck::poll();
    response = job.endpoint->is_osrm ? osrm::answer(models_, job.call.request) : answer_entries(job, clock);
  } catch (...) {
    response = failure_of(std::current_exception(), *job.endpoint);
  }
  job.seconds += clock.seconds();
  if (response) reply(job, std::move(*response));
  return response.has_value();
}

// Nothing, if the step's time is up first.
std::optional<Response> Api::answer_entries(Job& job, const Stopwatch& clock) {
  if (!job.entries) read(job);
  const std::size_t size =
      job.endpoint->query->answer_together != nullptr ? sessions::Recommender::kBatch : 1;
  while (job.done < job.entries->size()) {
    if (clock.seconds() > kStepSeconds) return std::nullopt;
    std::vector<Entry*> slice;
    while (slice.size() < size && job.done < job.entries->size())
      slice.push_back(&(*job.entries)[job.done++]);
    ask(*job.endpoint, std::move(slice));
  }
  return job.response();
}

Response Api::failure_of(const std::exception_ptr& thrown, const Endpoint& endpoint) const {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    return failure(queries::with_keywords(error));
  } catch (const Interruption& interruption) {
    return endpoint.failure(interruption.status, interruption.cause);
  } catch (const std::exception& error) {
    log_(fmt::format("{} failed: {}", endpoint.path, error.what()));
    return endpoint.failure(500, "the server failed; its log has the cause");
  }
}

void Api::reply(Job& job, Response response) {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - job.call.request.received;
  metrics_.count_response(job.endpoint->path, response.status, taken.count());
  job.call.reply(std::move(response));
}

}  // namespace onward::server
