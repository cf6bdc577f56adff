#include "onward/cli/job.h"

#include <dlfcn.h>

#include <cstdlib>
#include <optional>

#include "onward/base/error.h"

namespace onward::cli {
namespace {

const Ranks* joined = &Ranks::alone();

constexpr const char* kAloneAdvice = "If each task has an output of its own, set ONWARD_ALONE=1";

std::optional<std::size_t> first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtoul(value, nullptr, 10);
  }
  return std::nullopt;
}

// What a launcher has told this process.
struct Launch {
  // Set by Open MPI, by launchers that speak PMI or PMIx, and by MVAPICH. Without one, MPI cannot connect.
  std::optional<std::size_t> mpi_rank =
      first_variable({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK"});
  // PMIx itself names no size. SLURM_NTASKS alone is no sign of other tasks, as a batch script has it too.
  std::optional<std::size_t> tasks =
      first_variable({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"});

  Launch() {
    if (first_variable({"ONWARD_ALONE"}) == 1U) tasks = 1;
    if (!tasks && mpi_rank) tasks = first_variable({"SLURM_NTASKS"});
  }

  bool has_others() const {
    return tasks ? *tasks > 1 : (mpi_rank ? mpi_rank : first_variable({"SLURM_PROCID"})) > 0U;
  }
  bool may_have_others() const { return has_others() || (!tasks && mpi_rank); }
};

}  // namespace

void join_job() {
  const Launch launch;
  if (!launch.may_have_others()) return;
  if (launch.mpi_rank) {
    void* module = ::dlopen("libonward_mpi.so", RTLD_NOW | RTLD_GLOBAL);
    if (module == nullptr) {
      throw InputError(
          "cannot train on several ranks: {}. Install MPI with its headers, and build Onward again",
          ::dlerror());
    }
    joined = reinterpret_cast<const Ranks* (*)()>(::dlsym(module, "onward_mpi_ranks"))();
  }
  if (joined->count() == 1 && launch.has_others()) {
    throw InputError(
        "the tasks of this job cannot join, so each would train alone and write the same file. Start them "
        "with the mpirun of the MPI that Onward was built with, or with srun --mpi=pmix. {}",
        kAloneAdvice);
  }
}

void refuse_several_tasks() {
  if (Launch().has_others()) {
    throw InputError(
        "route models train in one process, so each task of this job would write the same file. Start one "
        "task. {}",
        kAloneAdvice);
  }
}

const Ranks& job() { return *joined; }

}  // namespace onward::cli
