#pragma once

#include <string>

#include "onward/maps/folder.h"
#include "onward/network/profile.h"

namespace onward {

enum class OsmFormat : std::uint8_t { kPbf, kXml };  // XML may be compressed.

// The roads that are open to the profile's vehicle. They are cut where they meet a road that is open to any
// vehicle, so that the edges and their ids are the same for each profile.
LoadedNetwork read_osm(const std::string& path, OsmFormat format, const Profile& profile = kCar);

}  // namespace onward
