#pragma once

#include "onward/base/parallel.h"
#include "onward/clicks/log.h"
#include "onward/sessions/queries/recommender.h"

// Many answers at once. Each write_ function replaces its CSV file whole or not at all, and returns a
// summary.
namespace onward::sessions {

// The best items for every session of the log.
Jagged<Scored> rank_sessions(const Recommender& recommender, const clicks::Log& log, const Query& query);
// How many of the log's clicks the model does not know, and which sessions thus get the popular items.
Json summarise_unknown(const Items& items, const clicks::Log& log);

// The vectors of a run of items, valid until the thread's next query.
std::span<const float> item_vectors(const Model& model, Part items);

// session_id,rank,item_id,score for every session of the log.
Json write_recommendations(const Recommender& recommender, const clicks::Log& log, const Query& query,
                           const std::string& path);

// item_id,v0,v1,... for every item.
Json write_item_vectors(const Model& model, const std::string& path);

}  // namespace onward::sessions
