#pragma once

#include <string>

#include "onward/routes/model/model.h"
#include "onward/sessions/model/model.h"

// What would be lost if a model took an old one's place, as a clause about the new one, or "" if it is no
// more than ordinary retraining loses.
namespace onward::workflow {

std::string loss_from(const sessions::Model& old, const sessions::Model& model);
std::string loss_from(const routes::Model& old, const routes::Model& model);

}  // namespace onward::workflow
