#include "onward/sessions/data/items_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace onward::sessions {
namespace {

// In the order of Attribute::Kind.
constexpr std::array<std::string_view, 5> kKinds{"title", "category", "words", "labels", "number"};

std::string name_of_attribute(std::size_t number) { return "items.attribute" + std::to_string(number); }

// A part that is empty is left out.
template <class T>
void read_any(ModelReader& file, const std::string& name, T& part) {
  if (file.has_tensor(name) || file.has_tensor(name + ".values")) file.read(name, part);
}

template <class T>
void add_any(ModelWriter& file, const std::string& name, const T& part) {
  if (!part.empty()) file.add(name, part);
}

Vocabulary read_vocabulary(ModelReader& file, const std::string& name) {
  Texts texts;
  read_any(file, name, texts);
  return Vocabulary(std::move(texts));
}

template <class Numbers>
bool are_finite(const Numbers& numbers) {
  return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
}

std::vector<Attribute> read_attributes(ModelReader& file) {
  std::vector<Attribute> attributes;
  if (!file.has_description("attributes")) return attributes;
  for (const Json& entry : file.description("attributes")) {
    const std::size_t kind = std::ranges::find(kKinds, entry.at("kind").get<std::string>()) - kKinds.begin();
    if (kind == kKinds.size()) file.refuse_as_damaged("an attribute is of no known kind");
    Attribute attribute{entry.at("column"), static_cast<Attribute::Kind>(kind)};
    read_any(file, name_of_attribute(attributes.size()), attribute.cells);
    read_any(file, name_of_attribute(attributes.size()) + ".knots", attribute.knots);
    if (!are_finite(attribute.knots) || !std::ranges::is_sorted(attribute.knots))
      file.refuse_as_damaged("the knots of an attribute are out of order");
    attributes.push_back(std::move(attribute));
  }
  return attributes;
}

}  // namespace

Items read_items(ModelReader& file) {
  Items items;
  items.ids = read_vocabulary(file, "items.ids");
  file.read("items.clicks", items.clicks);
  file.read("items.titles", items.titles);
  file.read("items.categories", items.categories);
  read_any(file, "items.backlog", items.backlog);
  if (items.size() == 0 || items.size() != items.clicks.size() ||
      (!items.backlog.empty() && items.backlog.size() != items.size()))
    file.refuse_as_damaged("its items and their counts differ in number");
  if (std::ranges::max(items.clicks) == 0) file.refuse_as_damaged("its items have no clicks");

  items.attributes = read_attributes(file);
  items.tokens = read_vocabulary(file, "items.tokens");
  read_any(file, "items.vector_centre", items.vector_centre);
  if (!are_finite(items.vector_centre)) file.refuse_as_damaged("items.vector_centre is not finite");
  items.event_types = read_vocabulary(file, "items.event_types");
  if (items.event_types.size() > Items::kMostEventTypes)
    file.refuse_as_damaged("it has too many event types");
  return items;
}

void add_to(ModelWriter& file, const Items& items) {
  file.add("items.ids", items.ids.ids());
  file.add("items.clicks", items.clicks);
  file.add("items.titles", items.titles);
  file.add("items.categories", items.categories);
  add_any(file, "items.backlog", items.backlog);
  add_any(file, "items.tokens", items.tokens.ids());
  add_any(file, "items.vector_centre", items.vector_centre);
  add_any(file, "items.event_types", items.event_types.ids());

  for (std::size_t i = 0; i < items.attributes.size(); ++i) {
    add_any(file, name_of_attribute(i), items.attributes[i].cells);
    add_any(file, name_of_attribute(i) + ".knots", items.attributes[i].knots);
  }
  const Json description = description_of(items);
  for (const auto& entry : description.items()) file.describe(entry.key(), entry.value());
}

Json description_of(const Items& items) {
  Json description = Json::object();
  for (const Attribute& attribute : items.attributes) {
    description["attributes"].push_back(
        Json{{"column", attribute.name}, {"kind", kKinds[static_cast<std::size_t>(attribute.kind)]}});
  }
  for (Index type = 1; type < items.event_types.size(); ++type)
    description["event_types"].push_back(items.event_types[type]);
  if (items.clicked() < items.size()) description["unclicked_items"] = items.size() - items.clicked();
  return description;
}

}  // namespace onward::sessions
