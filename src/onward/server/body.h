#pragma once

#include <string>

#include "onward/queries/field.h"

// What the body of a query holds, besides the query's own fields.
namespace onward::server {

inline constexpr std::size_t kDeepestNesting = 8, kLargestBatch = 256;

// An object keeps a field that it has twice, for queries::read() to refuse.
Json parse_body(const std::string& body);
// Text that is not UTF-8 is mended.
std::string text_of(const Json& value);
// The list in {"requests": [...]}.
const Json& requests_of_batch(const Json& body);

inline queries::Field model_field(std::string& name) {
  return queries::Field{"model", &name, "A model file's stem. Needed if there are several of the kind"}.range(
      1, 255);
}

}  // namespace onward::server
