#include "onward/network/osm_ids.h"

#include <fmt/core.h>

namespace onward {

std::string osm_edge_id(std::string_view way_id, std::uint64_t hash, const Vocabulary& taken) {
  for (;; ++hash) {
    std::string id = fmt::format("w{}_{:08x}", way_id, static_cast<std::uint32_t>(hash));
    if (!taken.find(id)) return id;
  }
}

bool is_osm_edge_id(std::string_view id) {
  constexpr std::size_t kDigits = 8;
  if (id.size() < kDigits + 3 || id[0] != 'w') return false;
  const std::size_t mark = id.size() - kDigits - 1;
  return id[mark] == '_' && id.find_first_not_of("-0123456789", 1) == mark &&
         id.find_first_not_of("0123456789abcdef", mark + 1) == std::string_view::npos;
}

}  // namespace onward
