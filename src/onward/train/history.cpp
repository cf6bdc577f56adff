#include "onward/train/history.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace onward {

EpochResult epoch_result(const Json& record, std::size_t epoch, double seconds) {
  EpochResult result{record.at("stage"), epoch, record.at("loss"), seconds};
  if (!record.contains("validation")) return result;
  // A file holds null for a figure that was not finite.
  for (const auto& figure : record["validation"].items())
    result.validation[figure.key()] = figure.value().is_null() ? NAN : figure.value().get<double>();
  return result;
}

}  // namespace onward
