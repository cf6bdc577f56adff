#include "onward/sessions/inspect.h"

#include <algorithm>
#include <locale>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace onward::sessions {
namespace {

std::wstring in_lower_case(std::string_view text) {
  static const std::locale utf8("C.UTF-8");
  static const auto& decoder = std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(utf8);
  static const auto& letters = std::use_facet<std::ctype<wchar_t>>(utf8);
  std::wstring wide(text.size(), 0);
  std::mbstate_t state{};
  const char* read = nullptr;
  wchar_t* written = nullptr;
  decoder.in(state, text.data(), text.data() + text.size(), read, wide.data(), wide.data() + wide.size(),
             written);
  wide.resize(written - wide.data());
  letters.tolower(wide.data(), wide.data() + wide.size());
  return wide;
}

}  // namespace

Json explain(const Model& model, std::span<const std::string> ids) {
  std::vector<std::string> unknown;
  const std::vector<Index> known = model.items.find_all(ids, unknown);
  Json result{{"clicks", Json::array()}, {"edges", Json::array()}, {"unknown", unknown}};
  if (known.empty()) return result;

  BatchBuilder builder;
  builder.add(model.network.settings(), known);
  const Batch& batch = builder.batch();
  const SrGnn::Output output =
      model.network.forward(Tape::for_queries(model.network.parameters().backend()), batch);
  const auto item_of = [&](Index node) { return batch.items[batch.node_slots[node]]; };
  for (std::size_t click = 0; click < batch.clicks.values.size(); ++click) {
    Json entry = model.items.to_json(item_of(batch.clicks.values[click]), "attention",
                                     output.attention.value().data[click]);
    if (output.mean_attention) entry["mean_attention"] = output.mean_attention.value().data[click];
    result["clicks"].push_back(std::move(entry));
  }
  for (Index node = 0; node < batch.successors.size(); ++node) {
    for (const Index next : batch.successors[node])
      result["edges"].push_back(
          Json::array({model.items.ids[item_of(node)], model.items.ids[item_of(next)]}));
  }
  return result;
}

Json search_items(const Items& items, const std::string& text, std::size_t k) {
  std::set<std::wstring> words;
  std::wistringstream stream(in_lower_case(text));
  for (std::wstring word; stream >> word;) words.insert(word);
  const auto matches = [&](Index item) {
    const std::wstring own = in_lower_case(std::string(items.ids[item])
                                               .append(" ")
                                               .append(items.title(item))
                                               .append(" ")
                                               .append(items.category(item)));
    return std::ranges::all_of(
        words, [&](const std::wstring& word) { return own.find(word) != std::wstring::npos; });
  };
  Json found = Json::array();
  const auto add = [&](Index item) { found.push_back(items.to_json(item, "clicks", items.clicks[item])); };
  const std::optional<Index> exact = items.ids.find(text);
  if (exact) add(*exact);
  for (const Index item : by_popularity(items.clicks)) {
    if (found.size() < k && item != exact && matches(item)) add(item);
  }
  return {{"items", std::move(found)}};
}

}  // namespace onward::sessions
