#pragma once

#include "onward/server/http.h"
#include "onward/server/models.h"

// OSRM's HTTP API, version 1, over a route model.
namespace onward::server::osrm {

// How their paths begin. The last two are only ever refused, but as OSRM's clients expect.
inline constexpr const char* kServices[] = {"/route/", "/table/", "/match/", "/nearest/", "/trip/", "/tile/"};

// What is wrong with a request is in the response.
Response answer(const Models& models, const Request& request);

// The body for a request that was turned away, or not finished, for another reason.
std::string failure(int status, const std::string& cause);

}  // namespace onward::server::osrm
