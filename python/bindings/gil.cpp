#include "gil.h"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "bindings.h"
#include "onward/cli/terminal.h"
#include "onward/queries/options.h"

namespace onward::python {
namespace {

thread_local PyThreadState* saved_state = nullptr;
std::atomic<int> threads_in_engine = 0;

// An exiting interpreter ends a daemon thread by unwinding its stack, which aborts the process when it meets
// a destructor. Such a thread waits here for the end, as Python itself has it do from version 3.14.
[[noreturn]] void park() {
  for (;;) ::pause();
}

void enter_engine() {
  ++threads_in_engine;
  saved_state = PyEval_SaveThread();
}

void leave_engine() {
  --threads_in_engine;
  try {
    PyEval_RestoreThread(saved_state);
  } catch (const abi::__forced_unwind&) {
    park();
  }
}

}  // namespace

WithoutGil::WithoutGil() { enter_engine(); }
WithoutGil::~WithoutGil() { leave_engine(); }

void prepare_for_exit() {
  // The engine's static objects must outlive its last call.
  Py_AtExit([] {
    while (threads_in_engine > 0) ::usleep(1000);
  });
  pthread_atfork(nullptr, nullptr, [] { threads_in_engine = 0; });
}

void with_gil(const std::function<void()>& call) {
  leave_engine();
  try {
    call();
  } catch (const abi::__forced_unwind&) {
    park();
  } catch (...) {
    enter_engine();
    throw;
  }
  enter_engine();
}

Monitor& notes() {
  static struct : Monitor {
    void on_note(const std::string& message) override {
      with_gil([&] {
        const nb::object logger = nb::module_::import_("logging").attr("getLogger")("onward");
        logger.attr("warning")("%s", lenient_text(cli::printable(queries::with_keywords(message))));
      });
    }
  } monitor;
  return monitor;
}

}  // namespace onward::python
