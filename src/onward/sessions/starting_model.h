#pragma once

#include "onward/sessions/train.h"

namespace onward::sessions {

// What train() starts from: a new model or, if there is a previous one, that in its own recipe.
// An empty recipe is the default.
Model starting_model(const Model* previous, const clicks::Log& log, const std::string& recipe,
                     const Json& changes, const Device& device);

}  // namespace onward::sessions
