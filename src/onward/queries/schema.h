#pragma once

#include "onward/queries/query.h"

// The descriptions as JSON Schema, for OpenAPI and for the manual's tables.
namespace onward::queries {

// Each property also has its names on the command line and in Python, as x-flag and x-keyword.
Json schema_of(const Fields& fields);
Json schema_of(const Keys& keys);

// {"queries": {NAME: {"kind", "summary", "request", "answer"}}, "options": {GROUP: schema}}
Json describe_all();

}  // namespace onward::queries
