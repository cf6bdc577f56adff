#pragma once

#include "onward/clicks/log.h"

namespace onward::sessions {

// The figures of popularity, sequential rules and session-kNN by name, as evaluate() gives them for a model.
// The kNN's settings are chosen on the newest training sessions.
Json evaluate_baselines(const clicks::Log& training, const clicks::Log& test);

}  // namespace onward::sessions
