#include "onward/maps/open_network.h"

#include <filesystem>
#include <fstream>

#include "onward/maps/graphml.h"
#include "onward/maps/osm.h"

namespace onward {

LoadedNetwork open_network(const std::string& path, std::string_view profile) {
  const Profile& chosen = profile_named(profile);
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) || table::Source(path).is_arrow())
    return read_network_tables(path, profile);

  std::string magic(16, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  if (magic.find("OSMHeader") != std::string::npos) return read_osm(path, OsmFormat::kPbf, chosen);

  table::TextStream text(path);
  const auto holds = [&](std::string_view tag) { return text.head().find(tag) != std::string_view::npos; };
  if (holds("<graphml")) return {read_graphml(text, chosen)};
  if (holds("<osm")) return read_osm(path, OsmFormat::kXml, chosen);
  return read_network_tables(path, profile);
}

}  // namespace onward
