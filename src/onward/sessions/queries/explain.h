#pragma once

#include "onward/sessions/data/events.h"
#include "onward/sessions/model/model.h"

namespace onward::sessions {

// The session as the model sees it: its newest known clicks, each with its attention weights, and the edges
// of its graph as pairs of ids. {"clicks": [{"id", "attention"}, ...], "edges": [...], "unknown": [...]}
Json explain(const Model& model, std::span<const std::string> ids);
Json explain_events(const Model& model, const Session& session);

}  // namespace onward::sessions
