#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "onward/base/json.h"

namespace onward::server {

inline constexpr std::size_t kDeepestNesting = 8;

// The part of JSON Schema that the requests of the OpenAPI document use. Checking requests against the
// document itself keeps the two from drifting apart.
class Schema {
 public:
  // References are resolved in `document`. Throws on a keyword that would go unchecked.
  Schema(const Json& document, const Json& schema);

  // The value of a body, with defaults filled in. Throws an InputError that names the field at fault.
  Json read(const std::string& body) const;

 private:
  friend class SchemaReader;
  enum class Type { kObject, kArray, kString, kInteger, kNumber, kBoolean };

  Type type_;
  // Of a number, or of the length of a list or text.
  double least_ = -std::numeric_limits<double>::infinity(), most_ = std::numeric_limits<double>::infinity();
  std::vector<Schema> parts_;  // An object's fields, or the one schema of a list's elements.
  // As a field:
  std::string name_;
  bool required_ = false;
  std::shared_ptr<const Json> default_;
};

}  // namespace onward::server
