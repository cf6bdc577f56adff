#pragma once

#include "onward/sessions/model.h"

// For people who want to look into a model.
namespace onward::sessions {

// The session as the model sees it: its newest known clicks, each with its attention weights, and the edges
// of its graph as pairs of ids. {"clicks": [{"id", "attention"}, ...], "edges": [...], "unknown": [...]}
Json explain(const Model& model, std::span<const std::string> ids);

// The k most clicked items whose id, title or category hold every word of the text, in any letter case. An
// item with exactly that id comes first. {"items": [{"id", "clicks"}, ...]}
Json search_items(const Items& items, const std::string& text, std::size_t k);

}  // namespace onward::sessions
