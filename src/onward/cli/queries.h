#pragma once

#include "onward/cli/options.h"
#include "onward/queries/query.h"

// Each query is a command: MODEL, the query's fields, and the answer as tables or JSON.
namespace onward::cli {

// What such a command was given.
struct QueryArguments {
  std::unique_ptr<queries::Request> request;
  std::string_view kind;
  std::string model{};
  Device device{};
  ItemOptions items{};

  template <class T>
  T& query() const {
    return dynamic_cast<queries::RequestOf<T>&>(*request).query;
  }
  queries::Engine open() const;
  Json answer() const;
};

// Adds MODEL, the compute options and the fields. The caller sets the action.
std::shared_ptr<QueryArguments> add_query_arguments(Command& command, const queries::Query& query);

// Adds a command for each query of the kind, but leaves to the caller those that also read or write files.
void add_queries(Command& parent, std::string_view kind, const queries::Ids& own_commands);

}  // namespace onward::cli
