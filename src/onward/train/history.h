#pragma once

#include "onward/train/monitor.h"

namespace onward {

// Reads one record of the history that a model file or checkpoint holds. A record has no number and no time.
EpochResult epoch_result(const Json& record, std::size_t epoch = 0, double seconds = 0);

}  // namespace onward
