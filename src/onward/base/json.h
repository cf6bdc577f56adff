#pragma once

// Declares Json alone, which keeps headers quick to compile. To use one, include <nlohmann/json.hpp>.
#include <nlohmann/json_fwd.hpp>

namespace onward {

using Json = nlohmann::ordered_json;

}  // namespace onward
