#include "onward/match/trace_match.h"

#include <algorithm>
#include <array>

namespace onward {

std::string_view name_of(FixMatch::Fate fate) {
  constexpr std::array kNames{"matched", "spike", "off_road", "stray"};
  return kNames[static_cast<std::size_t>(fate)];
}

Extent TraceMatch::extent_of(std::size_t piece, std::span<const Fix> trace) const {
  const Piece& own = pieces[piece];
  return {.from_offset = own.from_offset,
          .to_offset = own.to_offset,
          .seconds = static_cast<float>(own.end_time - own.start_time),
          .starts_late = piece > 0 || starts_late,
          .cut_short = piece + 1 < pieces.size() || cut_short,
          .origin = trace.front(),
          .destination = trace.back()};
}

}  // namespace onward
