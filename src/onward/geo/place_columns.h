#pragma once

#include <string>

#include "onward/table/wanted.h"

namespace onward {

// The columns of a place, by their usual names or by what the user gave with --lon and --lat.
inline table::ColumnSpec wanted_lon(const std::string& given = {}) {
  return {"longitude",
          {"lon lng long longitude", "gps_lon gps_lng gps_longitude lon_deg", "x x_coord"},
          "--lon",
          given};
}

inline table::ColumnSpec wanted_lat(const std::string& given = {}) {
  return {"latitude", {"lat latitude", "gps_lat gps_latitude lat_deg", "y y_coord"}, "--lat", given};
}

}  // namespace onward
