#pragma once

#include "bindings.h"
#include "gil.h"
#include "onward/base/stopwatch.h"
#include "onward/cli/training.h"
#include "onward/queries/engine.h"

namespace onward::python {

// As onward.EpochResult holds it.
inline Json to_json(const EpochResult& result) {
  Json record{{"epoch", result.epoch}, {"stage", result.stage}, {"loss", result.loss}};
  for (const auto& [name, value] : result.validation) record["validation"][name] = value;
  record["seconds"] = result.seconds;
  return record;
}

// Tells a Python object how training goes, and lets Ctrl-C stop it.
class PythonMonitor final : public Monitor {
 public:
  explicit PythonMonitor(nb::handle listener) : listener_(listener) {}

  void on_note(const std::string& message) override { notes().on_note(message); }

  void on_step(const Progress& progress) override {
    // Taking the GIL from a busy thread takes 5 ms, which is more than many a step.
    if (since_told_.seconds() < 0.2) return;
    with_gil([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      listener_.attr("on_step")(cli::progress_line(progress));
    });
    since_told_ = {};
  }

  Next on_epoch(const EpochResult& result) override {
    bool stops = false;
    with_gil([&] {
      stops = nb::cast<bool>(listener_.attr("on_epoch")(to_json(result), cli::epoch_line(result)));
    });
    return stops ? Next::kStop : Next::kGoOn;
  }

 private:
  nb::handle listener_;
  Stopwatch since_told_;
};

// Calls `fit(monitor)`, which returns a workflow::Fitted. The result is its model, ready for queries, and its
// summary with "epoch_results", which Python takes out as the model's history.
template <class Bound, class Fit>
std::pair<Bound, Json> trained(const Device& device, std::size_t threads, nb::handle listener,
                               const Fit& fit) {
  PythonMonitor monitor(listener);
  Json summary;
  Bound model(threads, [&] {
    auto fitted = fit(monitor);
    summary = std::move(fitted.summary);
    for (const EpochResult& result : fitted.trained.totals.epochs)
      summary["epoch_results"].push_back(to_json(result));
    return queries::Engine(for_queries(std::move(fitted.trained.model), {.name = device.name}));
  });
  return {std::move(model), std::move(summary)};
}

}  // namespace onward::python
