#include "onward/report/findings.h"

#include <nlohmann/json.hpp>

#include "onward/report/roads.h"
#include "onward/routes/training/evaluate.h"
#include "onward/sessions/baselines/baselines.h"

namespace onward::report {

Json findings_on(const std::string& data, const routes::Model& model, const Jagged<Index>& trips,
                 const Json& figures) {
  return {{"measured_on", data}, {"figures", figures}, {"errors", error_map(model, trips)}};
}

Json held_out_findings(const routes::Model& model, const Trips& training, const Trips& validation) {
  Json figures = evaluate(model, validation);
  figures["baselines"] = routes::evaluate_baselines(model, training.edges, validation);
  return findings_on("the validation trips", model, validation.edges, figures);
}

Json held_out_findings(const sessions::Model& model, const clicks::Log& log) {
  return {{"measured_on", "the newest sessions, before the closing pass and any calibration"},
          {"figures", evaluate_held_out(model, log)}};
}

}  // namespace onward::report
