#pragma once

#include "onward/clicks/log.h"
#include "onward/sessions/recommender.h"

// CSV files of many answers. Each function replaces its file whole or not at all, and returns a summary.
namespace onward::sessions {

// session_id,rank,item_id,score for every session of the log.
Json write_recommendations(const Recommender& recommender, const clicks::Log& log, const Query& query,
                           const std::string& path);

// item_id,v0,v1,... for every item.
Json write_item_vectors(const Model& model, const std::string& path);

}  // namespace onward::sessions
