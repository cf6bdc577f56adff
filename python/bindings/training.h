#pragma once

#include "bindings.h"
#include "gil.h"
#include "onward/base/stopwatch.h"
#include "onward/cli/training.h"

namespace onward::python {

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

  void on_stage(const Json& record, double seconds) override {
    with_gil([&] { listener_.attr("on_stage")(record, seconds, cli::stage_figures(record)); });
  }

 private:
  nb::handle listener_;
  Stopwatch since_told_;
};

}  // namespace onward::python
