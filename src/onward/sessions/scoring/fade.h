#pragma once

#include "onward/sessions/scoring/trends.h"

namespace onward::sessions {

// The mixture of half-lives that best foretells each of the log's last days from those before it. A log that
// is much shorter than the one that `before` came from leaves it as it is. If ranks share the log, each calls
// this.
Fade learn_fade(const Timeline& timeline, std::size_t item_count, const Fade& before);

}  // namespace onward::sessions
