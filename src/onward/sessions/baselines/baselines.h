#pragma once

#include "onward/clicks/log.h"
#include "onward/sessions/model/model.h"

namespace onward::sessions {

// The figures of popularity, sequential rules and session-kNN by name, as evaluate() gives them for a model.
// The kNN's settings are chosen on the newest training sessions.
Json evaluate_baselines(const clicks::Log& training, const clicks::Log& test);

// The model's figures on the sessions that training holds out of this log, with the "baselines" fitted to the
// older ones. For the model that FitOptions::on_held_out is shown.
Json evaluate_held_out(const Model& model, const clicks::Log& log);

}  // namespace onward::sessions
