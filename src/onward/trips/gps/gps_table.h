#pragma once

#include <string>
#include <vector>

#include "onward/table/table.h"

namespace onward {

constexpr const char *kGpxTrack = "gpx_track", *kGpxSegment = "track_seg_id";

// Opens a table, or GPX or GeoJSON as one, so that columns, times and bad rows are handled in one way.
// A point of a GPX track is a row of those two, lon, lat and time. A GeoJSON feature is a row of its
// properties and a `geometry`.
table::Table open_gps_table(const table::Source& source, const std::vector<table::ColumnSpec>& wanted);

// What to call a trace that has no id: its file's name without folders and extensions.
std::string file_stem(const std::string& path);

}  // namespace onward
