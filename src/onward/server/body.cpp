#include "onward/server/body.h"

#include <simdjson.h>

#include <nlohmann/json.hpp>

#include "onward/base/request_error.h"

namespace onward::server {
namespace {

Json to_json(simdjson::dom::element value) {
  if (value.is_string()) return std::string_view(value);
  if (value.is_uint64()) return std::uint64_t(value);
  if (value.is_int64()) return std::int64_t(value);
  if (value.is_number()) return double(value);
  if (value.is_bool()) return bool(value);
  if (simdjson::dom::array elements; value.get(elements) == simdjson::SUCCESS) {
    Json::array_t list;
    list.reserve(elements.size());
    for (const simdjson::dom::element element : elements) list.push_back(to_json(element));
    return list;
  }
  if (simdjson::dom::object members; value.get(members) == simdjson::SUCCESS) {
    Json::object_t object;
    object.reserve(members.size());
    for (const auto [name, member] : members) object.emplace_back(name, to_json(member));
    return object;
  }
  return nullptr;
}

}  // namespace

Json parse_body(const std::string& body) {
  thread_local simdjson::dom::parser parser;
  // simdjson counts one level more than there are brackets. The capacity grows as bodies need it.
  if (parser.capacity() == 0 && parser.allocate(4096, kDeepestNesting + 1) != simdjson::SUCCESS)
    throw std::bad_alloc();
  simdjson::dom::element root;
  const simdjson::error_code error = parser.parse(body).get(root);
  if (error == simdjson::DEPTH_ERROR)
    throw RequestError(RequestError::kBadRequest, "the body is nested deeper than the limit of {} levels",
                       kDeepestNesting);
  if (error != simdjson::SUCCESS)
    throw RequestError(RequestError::kBadRequest, "the body is not JSON: {}", simdjson::error_message(error));
  return to_json(root);
}

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

const Json& requests_of_batch(const Json& body) {
  if (body.size() != 1 || !body.contains("requests") || !body["requests"].is_array())
    throw RequestError(RequestError::kBadRequest, R"(a batch has the form {{"requests": [...]}})");
  if (body["requests"].size() > kLargestBatch) {
    throw RequestError(RequestError::kBadValue, "requests must be from 0 to {} entries long, not {}",
                       kLargestBatch, body["requests"].size())
        .about("requests");
  }
  return body["requests"];
}

}  // namespace onward::server
