#pragma once

#include <functional>

#include "onward/base/json.h"
#include "onward/sessions/baselines/history.h"

namespace onward::sessions {

// Nearest sessions, weighted by position and recency in the manner of STAN (Garg et al., SIGIR 2019).
struct KnnSettings {
  double neighbours = 500;
  double click_decay = 0.6;     // For each step back in the current session.
  double distance_decay = 0.8;  // For each step, in a neighbour, from the newest item that it shares.
  double age_decay = 0.3;       // Over the whole of the history.
  double rarity_power = 0.25;   // How much more a shared item says when it is rare.
  double anchor_weight = 1;     // Of that newest shared item itself.
};

// Adds up the scores of the items that the session's neighbours hold.
void tally_neighbours(Tally& items, const History& history, const KnnSettings& settings, SessionView session);

// Searches one setting at a time for the largest `quality`.
KnnSettings tune_knn(const std::function<double(const KnnSettings&)>& quality);

Json to_json(const KnnSettings& settings);

}  // namespace onward::sessions
