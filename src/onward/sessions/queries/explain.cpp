#include "onward/sessions/queries/explain.h"

#include <nlohmann/json.hpp>

namespace onward::sessions {

Json explain(const Model& model, std::span<const std::string> ids) {
  return explain_events(model, {{ids.begin(), ids.end()}});
}

Json explain_events(const Model& model, const Session& session) {
  std::vector<std::string> unknown;
  const clicks::Events events = known_events(model.items, session, unknown);
  const SessionView known(events, 0);
  Json result{{"clicks", Json::array()}, {"edges", Json::array()}, {"unknown", unknown}};
  if (known.empty()) return result;

  BatchBuilder builder;
  builder.add(model.network.settings(), known);
  const Batch& batch = builder.batch();
  const SrGnn::Output output =
      model.network.forward(Tape::for_queries(model.network.parameters().backend()), batch);
  const std::span attention = output.attention.read();
  const auto mean_attention = output.mean_attention ? output.mean_attention.read() : std::span<const float>();
  const auto item_of = [&](Index node) { return batch.items[batch.node_slots[node]]; };
  for (std::size_t click = 0; click < batch.clicks.values.size(); ++click) {
    Json entry = model.items.to_json(item_of(batch.clicks.values[click]), "attention", attention[click]);
    if (output.mean_attention) entry["mean_attention"] = mean_attention[click];
    result["clicks"].push_back(std::move(entry));
  }
  for (Index node = 0; node < batch.successors.size(); ++node) {
    for (const Index next : batch.successors[node])
      result["edges"].push_back(
          Json::array({model.items.ids[item_of(node)], model.items.ids[item_of(next)]}));
  }
  return result;
}

}  // namespace onward::sessions
