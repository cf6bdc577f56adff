#pragma once

#include <string_view>

namespace onward::server {

// Whether an Authorization header holds this bearer token. The time taken tells nothing of its characters.
bool holds_token(std::string_view authorization, std::string_view token);

// Whether a Host header is no name that a stranger could register. A web site can point its own name at
// 127.0.0.1, and then have a visitor's browser read from a server that trusts loopback.
bool is_local_name(std::string_view host);

}  // namespace onward::server
