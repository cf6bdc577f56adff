#pragma once

#include "onward/queries/engine.h"

// The queries of a session model. Give one to Engine::ask().
namespace onward::queries {

inline Field item_count(std::size_t& k) { return Field{"k", &k, "How many items"}.range(1, 1e9); }

inline Field session_field(Ids& items) {
  return Field{"items", &items, "The session's items, oldest first. Unknown ones are skipped and named"}
      .required()
      .on_command_line("ITEM")
      .in_python("session");
}

// What else is known of a session's events.
struct EventDetails {
  Ids types{}, times{};

  Fields fields() {
    return {Field{"event_types", &types, "Each item's event type, as the log names them, such as view,cart"},
            Field{"event_times", &times, "Each item's time, in ISO 8601 or since 1970"}.of_times()};
  }
  sessions::Session of(const Ids& items) const;
};

// An item must pass all three.
struct Filter {
  std::optional<Ids> allow{};
  Ids block{};
  std::optional<Ids> categories{};

  Fields fields() {
    return {Field{"allow", &allow, "Return only these items. An empty list allows nothing"},
            Field{"block", &block, "Never return these items"},
            Field{"categories", &categories,
                  "Return only items of these categories, in any letter case. An empty list allows nothing"}
                .on_command_line("--category")};
  }
  sessions::FilterLists lists() const;
};

struct Recommend {
  Ids items{};
  std::size_t k = 20;
  bool exclude_seen = false;
  Filter filter{};
  EventDetails events{};

  Fields fields() {
    return Fields{session_field(items), item_count(k),
                  Field{"exclude_seen", &exclude_seen, "Leave out the session's own items"}} +
           filter.fields() + events.fields();
  }
  Answer answer(const Engine& engine) const;
  std::size_t rows(const Engine& engine) const { return std::min(k, engine.recommender().items().size()); }

  // To ask the same of every session of a log.
  sessions::Query for_log(const Engine& engine) const;
};

struct Similar {
  std::string item{};
  std::size_t k = 20;
  Filter filter{};

  Fields fields() {
    return Fields{Field{"item", &item, "An item's id"}.required().on_command_line("ITEM"), item_count(k)} +
           filter.fields();
  }
  Answer answer(const Engine& engine) const;
  std::size_t rows(const Engine& engine) const { return std::min(k, engine.recommender().items().size()); }
};

struct Explain {
  Ids items{};
  EventDetails events{};

  Fields fields() { return Fields{session_field(items)} + events.fields(); }
  Answer answer(const Engine& engine) const;
};

struct Search {
  std::string text{};
  std::size_t k = 20;

  Fields fields() {
    return {
        Field{"text", &text, "Words that must all occur, in any letter case"}.range(0, 200).on_command_line(
            "TEXT"),
        item_count(k)};
  }
  Answer answer(const Engine& engine) const;
  std::size_t rows(const Engine& engine) const { return std::min(k, engine.recommender().items().size()); }
};

}  // namespace onward::queries
