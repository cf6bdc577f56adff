#include "onward/sessions/starting_model.h"

#include "onward/base/error.h"

namespace onward::sessions {

Model starting_model(const Model* previous, const clicks::Log& log, const std::string& recipe,
                     const Json& changes, const Device& device) {
  if (previous == nullptr) return new_model(log, recipe.empty() ? "tuned" : recipe, changes, device);
  const std::string& own = previous->network.settings().recipe;
  if (!recipe.empty() && recipe != own)
    throw InputError("the model to start from has the recipe {}, and keeps it when trained further", own);
  return continued_model(*previous, log, changes, device);
}

}  // namespace onward::sessions
