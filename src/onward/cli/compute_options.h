#pragma once

#include "onward/backend/device.h"
#include "onward/cli/command.h"

namespace onward::cli {

inline void add_compute_options(Command& command, Device& device) {
  command.threads_option();
  command.option("--device", device.name, "Where to compute").choices({"cpu", "cuda"});
  command
      .option("--precision", device.precision,
              "Of matrix products; auto trains in bf16 if the processor has it")
      .choices({"auto", "fp32", "bf16"});
}

}  // namespace onward::cli
