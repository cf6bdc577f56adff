#include "onward/server/openapi.h"

#include <nlohmann/json.hpp>

#include "onward/server/files.h"

namespace onward::server {
namespace {

constexpr std::size_t kLargestBatch = 256;

constexpr QueryType kQueryTypes[] = {
    {"recommend", "sessions", "The likeliest next items of a session", true},
    {"similar", "sessions", "The items most like one item", true},
    {"explain", "sessions", "A session's graph and attention weights", false},
    {"search", "sessions", "Find items by id, title or category", false},
    {"next", "routes", "The probability of each next road", true},
    {"plan", "routes", "The likeliest routes between two places", true},
    {"score", "routes", "How likely a trip is, and its detours", true},
    {"destination", "routes", "Where a trip under way will end", true},
    {"match", "routes", "The roads that a GPS trace drove along", true},
    {"roads", "routes", "The shapes of the roads in an area, for a map", false},
};

Json reference(const std::string& component) { return {{"$ref", "#/components/" + component}}; }

Json content(const Json& schema) { return {{"application/json", {{"schema", schema}}}}; }

// An object whose one field is a list.
Json batch_of(const char* field, const Json& element) {
  const Json list{{"type", "array"}, {"maxItems", kLargestBatch}, {"items", element}};
  return {{"type", "object"},
          {"required", Json::array({field})},
          {"additionalProperties", false},
          {"properties", {{field, list}}}};
}

Json operation(const QueryType& query, bool batch) {
  const std::string name = query.name;
  Json request = reference("schemas/" + name + "_request"),
       response = reference("schemas/" + name + "_response");
  if (batch) {
    request = batch_of("requests", request);
    response = batch_of("results", {{"oneOf", Json::array({response, reference("schemas/error")})}});
  }
  Json responses{{"200",
                  {{"description", batch ? "An answer or an error for each request, in order" : "The answer"},
                   {"content", content(response)}}}};
  for (const std::string status : {"400", "401", "403", "404", "408", "413", "431", "503"})
    responses[status] = reference("responses/" + status);
  return {{"operationId", name + (batch ? "_batch" : "")},
          {"tags", Json::array({query.kind})},
          {"summary", std::string(query.summary) + (batch ? ", for a batch" : "")},
          {"requestBody", {{"required", true}, {"content", content(request)}}},
          {"responses", responses}};
}

}  // namespace

std::span<const QueryType> query_types() { return kQueryTypes; }

Json openapi_document() {
  Json document = Json::parse(files().at("openapi.json"));
  document["info"]["version"] = ONWARD_VERSION;
  for (const QueryType& query : kQueryTypes) {
    const std::string path = std::string("/v1/") + query.name;
    document["paths"][path]["post"] = operation(query, false);
    if (query.in_batches) document["paths"][path + "/batch"]["post"] = operation(query, true);
  }
  return document;
}

}  // namespace onward::server
