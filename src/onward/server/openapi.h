#pragma once

#include <span>

#include "onward/base/json.h"

namespace onward::server {

// A query has the endpoint POST /v1/NAME, and the schemas NAME_request and NAME_response in openapi.json.
struct QueryType {
  const char *name, *kind, *summary;
  bool in_batches;  // Also at /v1/NAME/batch.
};

std::span<const QueryType> query_types();

// openapi.json, with the paths of the queries added.
Json openapi_document();

}  // namespace onward::server
