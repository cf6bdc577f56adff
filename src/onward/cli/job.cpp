#include "onward/cli/job.h"

#include <dlfcn.h>

#include <cstdlib>

#include "onward/base/error.h"

namespace onward::cli {
namespace {

const Ranks* joined = &Ranks::alone();

std::size_t launched_ranks() {
  // Open MPI sets the first; MPICH, Intel MPI and Slurm's PMI-2 the second.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* count = std::getenv(name)) return std::max(std::strtoul(count, nullptr, 10), 1UL);
  }
  return 1;
}

}  // namespace

void join_job() {
  if (launched_ranks() == 1) return;
  void* module = ::dlopen("libonward_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    throw InputError(
        "cannot train on several ranks: {}. Install MPI with its headers, and build Onward again",
        ::dlerror());
  }
  joined = reinterpret_cast<const Ranks* (*)()>(::dlsym(module, "onward_mpi_ranks"))();
  // Each process would train on its own, and all would write the same files.
  if (joined->count() != launched_ranks())
    throw InputError("this mpirun belongs to another MPI than the one that Onward was built with");
}

const Ranks& job() { return *joined; }

}  // namespace onward::cli
