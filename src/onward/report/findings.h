#pragma once

#include "onward/clicks/log.h"
#include "onward/routes/model/model.h"
#include "onward/sessions/model/model.h"

// What a report shows of a model: its figures on some data and, for routes, where it erred.
namespace onward::report {

// `data` is a phrase that says which trips these are.
Json findings_on(const std::string& data, const routes::Model& model, const Jagged<Index>& trips,
                 const Json& figures);
Json held_out_findings(const routes::Model& model, const Trips& training, const Trips& validation);
Json held_out_findings(const sessions::Model& model, const clicks::Log& log);

}  // namespace onward::report
