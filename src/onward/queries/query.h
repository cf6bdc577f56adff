#pragma once

#include <span>

#include "onward/queries/engine.h"

// The table of queries, through which the front ends offer each without knowing it.
//
// A query is a struct with `Fields fields()` and `Answer answer(const Engine&) const`. If a request can make
// its answer very long, it also has `std::size_t rows(const Engine&) const`, the most that the answer may
// list.
namespace onward::queries {

// A key of an answer. A name that ends in ? may be absent. The type is JSON Schema's, with [] for a list, or
// with ? if it may be null.
struct Key {
  std::string_view name, type, help{};
  std::vector<Key> keys{};  // Of an object.
};
using Keys = std::vector<Key>;

// Any query's struct.
class Request {
 public:
  virtual ~Request() = default;

  virtual Fields fields() = 0;
  virtual Answer answer(const Engine& engine) const = 0;
  virtual std::size_t rows(const Engine& engine) const = 0;
};

template <class T>
struct RequestOf final : Request {
  Fields fields() override { return query.fields(); }
  Answer answer(const Engine& engine) const override { return query.answer(engine); }
  std::size_t rows([[maybe_unused]] const Engine& engine) const override {
    if constexpr (requires { query.rows(engine); }) return query.rows(engine);
    return 1;
  }

  T query;
};

template <class T>
std::unique_ptr<Request> make_request() {
  return std::make_unique<RequestOf<T>>();
}

using Requests = std::span<const Request* const>;

struct Query {
  const char* name;
  const char* summary;
  std::unique_ptr<Request> (*make)();
  Keys answer;
  // For a quick query of which many cost little more than one. A server then gathers them across connections.
  std::vector<Answer> (*answer_together)(const Engine& engine, Requests requests) = nullptr;
  std::string_view kind{};  // Of its model. all_queries() sets it.

  // An answer or an error for each.
  std::vector<Answer> answer_all(const Engine& engine, Requests requests) const;
};

std::vector<Query> session_queries();
std::vector<Query> route_queries();
std::span<const Query> all_queries();
const Query& query_named(std::string_view name);

}  // namespace onward::queries
