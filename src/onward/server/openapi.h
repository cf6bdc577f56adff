#pragma once

#include "onward/base/json.h"

namespace onward::server {

// Each query has the endpoints /v1/NAME and /v1/NAME/batch, and the schemas NAME_request and NAME_response.
Json openapi_document(bool needs_token);

}  // namespace onward::server
