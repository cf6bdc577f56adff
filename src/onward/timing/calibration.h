#pragma once

#include <array>
#include <span>

namespace onward::timing {

// The logarithms of a duration's p10, median and p90, in the network's unit.
using Quantiles = std::array<float, 3>;

// What trips that were not trained on say must be added to each quantile: a constant, and a multiple of the
// median, since short trips overrun by a larger share than long ones.
struct Calibration {
  Quantiles shifts{}, slopes{};
  float shortest = 0, longest = 0;  // The medians beyond which the slopes are not followed.
  float trips = 0;                  // That it was made from. With none, it changes nothing.

  // Ascending.
  Quantiles operator()(Quantiles raw) const;
};

// `truths` are logarithms too. Too few of them give no calibration.
Calibration calibrate(std::span<const Quantiles> raw, std::span<const float> truths);

}  // namespace onward::timing
