#include "onward/server/openapi.h"

#include "onward/queries/schema.h"
#include "onward/server/body.h"

namespace onward::server {
namespace {

using queries::Keys;
using queries::schema_of;

constexpr std::pair<const char*, const char*> kFailures[] = {
    {"400", "The body is not JSON, or a field is unknown, missing or has a bad value"},
    {"401", "The token is missing or wrong"},
    {"403", "A server on loopback with no token was called by a public name"},
    {"404", "There is no such model, item, category, edge or path, or the model cannot answer this"},
    {"408", "The request came too slowly"},
    {"413", "The body is too large"},
    {"431", "The headers are too large"},
    {"503", "The server is at its limit"}};

Json reference(const std::string& component) { return {{"$ref", "#/components/" + component}}; }

Json content(const Json& schema, const char* type = "application/json") {
  return {{type, {{"schema", schema}}}};
}

Json batch_of(const char* field, const Json& element) {
  Json schema = schema_of(Keys{{field, "array"}});
  schema["properties"][field].update({{"maxItems", kLargestBatch}, {"items", element}});
  return schema;
}

Json operation(const std::string& id, const std::string& summary, const Json& answer) {
  Json responses{{"200", {{"description", "The answer"}, {"content", answer}}}};
  for (const auto& [status, meaning] : kFailures)
    responses[status] = reference(std::string("responses/") + status);
  return {{"operationId", id}, {"summary", summary}, {"responses", responses}};
}

void add_pages(Json& paths) {
  const Keys model{{"name", "string"},
                   {"kind", "string", "sessions or routes"},
                   {"version", "integer", "1 at the start, and one more for each file that went live"},
                   {"stale", "boolean", "The file now there was refused, so an older one is serving"},
                   {"items?", "integer"},
                   {"edges?", "integer"},
                   {"has_geometry?", "boolean"},
                   {"takes_destination?", "boolean", "Whether next may be given 'to'"},
                   {"needs_destination?", "boolean", "Whether it must be"},
                   {"has_times?", "boolean", "Whether it has learned travel times"},
                   {"time_zone?", "string", "Whose clocks a time with no offset is on"}};
  paths["/healthz"]["get"] =
      operation("health", "Whether the server is answering", content(schema_of(Keys{{"status", "string"}})));
  paths["/healthz"]["get"]["security"] = Json::array();
  paths["/metrics"]["get"] = operation("metrics", "Counts and durations for Prometheus",
                                       content({{"type", "string"}}, "text/plain"));
  paths["/v1/models"]["get"] = operation("models", "The models that are served",
                                         content(schema_of(Keys{{"models", "object[]", "", model}})));
}

void add_query(Json& paths, Json& schemas, const queries::Query& query) {
  const std::string name = query.name;
  std::string model;
  schemas[name + "_request"] = schema_of(query.make()->fields() + queries::Fields{model_field(model)});
  schemas[name + "_response"] = schema_of(query.answer);
  const auto add = [&](const std::string& path, Json post, const Json& body) {
    post.update({{"tags", Json::array({query.kind})},
                 {"requestBody", {{"required", true}, {"content", content(body)}}}});
    paths[path]["post"] = std::move(post);
  };
  const Json request = reference("schemas/" + name + "_request"),
             response = reference("schemas/" + name + "_response");
  const Json results = batch_of("results", {{"oneOf", Json::array({response, reference("schemas/error")})}});
  add("/v1/" + name, operation(name, query.summary, content(response)), request);
  add("/v1/" + name + "/batch",
      operation(name + "_batch",
                "Many requests to " + name + ", each with an answer or an error in its place",
                content(results)),
      batch_of("requests", request));
}

}  // namespace

Json openapi_document(bool needs_token) {
  Json paths, schemas, responses;
  add_pages(paths);
  schemas["error"] = schema_of(
      Keys{{"error", "string", "The cause"},
           {"kind", "string", "bad_request, bad_value, not_found, unsupported, denied, busy or failed"},
           {"option?", "string", "The field at fault"}});
  for (const queries::Query& query : queries::all_queries()) add_query(paths, schemas, query);
  for (const auto& [status, meaning] : kFailures)
    responses[status] = {{"description", meaning}, {"content", content(reference("schemas/error"))}};

  Json document{{"openapi", "3.1.0"}};
  document["info"] = {
      {"title", "Onward"},
      {"description", "The next item of a session, and the next road of a trip. Ids are text."},
      {"version", ONWARD_VERSION}};
  document["paths"] = paths;
  document["components"] = {{"schemas", schemas}, {"responses", responses}};
  document["components"]["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  if (needs_token) document["security"] = Json::array({Json{{"token", Json::array()}}});
  return document;
}

}  // namespace onward::server
