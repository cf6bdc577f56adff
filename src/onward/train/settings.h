#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>

#include "onward/base/request_error.h"
#include "onward/store/model_file.h"

// A model lists its settings once, as a function `fields(visit)` that calls visit(name, value) for each flag
// and visit(name, value, least, most) for each number. Saving, loading and the user's changes all use that
// list.
namespace onward {

template <class Fields>
Json settings_as_json(const Fields& fields) {
  Json object = Json::object();
  fields([&](const char* name, const auto& value, auto...) { object[name] = value; });
  return object;
}

template <class Fields>
void apply_changes(const Json& changes, const Fields& fields) {
  std::string names;
  fields([&](const char* name, auto...) { names += (names.empty() ? "" : ", ") + std::string(name); });
  const Json known = settings_as_json(fields);
  for (const auto& change : changes.items()) {
    if (!known.contains(change.key()))
      throw InputError("there is no setting '{}'; the settings are {}", change.key(), names);
  }

  fields([&]<class T>(const char* name, T& value, double least = 0, double most = 0) {
    if (!changes.contains(name)) return;
    const Json& given = changes[name];
    const std::string shown = given.dump(-1, ' ', false, Json::error_handler_t::replace);
    if constexpr (std::is_same_v<T, bool>) {
      if (!given.is_boolean())
        throw RequestError(RequestError::kBadValue, "{} must be true or false, not {}", name, shown)
            .about(name);
    } else {
      const bool typed = std::is_integral_v<T> ? given.is_number_integer() : given.is_number();
      if (!typed || !(given.get<double>() >= least && given.get<double>() <= most)) {
        throw RequestError(RequestError::kBadValue, "{} must be a {}number from {} to {}, not {}", name,
                           std::is_integral_v<T> ? "whole " : "", least, most, shown)
            .about(name);
      }
    }
    value = given.get<T>();
  });
}

// For either kind of Settings, through its change_settings() and to_json().
template <class Settings>
void save_settings(ModelWriter& file, const Settings& settings) {
  file.describe("recipe", settings.recipe);
  file.describe("settings", to_json(settings));
}

// A setting that is newer than the file gets its member's initialiser, and never the value in today's recipe.
// So that initialiser must be what models did before the setting was there, and can never change.
template <class Settings>
Settings load_settings(const ModelReader& file) {
  return change_settings(Settings{.recipe = file.description("recipe")}, file.description("settings"));
}

}  // namespace onward
