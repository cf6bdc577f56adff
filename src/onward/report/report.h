#pragma once

#include <string>
#include <vector>

#include "onward/base/json.h"

namespace onward::report {

// Refuses, before any work is spent, a path that cannot be written or that would replace another file of the
// run.
void check_path(const std::string& path, const std::vector<std::string>& other_files);

// Writes one page that needs no other file and no network. web/report.js draws it from the contents:
//   "model"     its file's name
//   "kind"      sessions or routes
//   "settings"  and "training", as the model file holds them
//   "figures"   if any, as evaluate gives them, and "measured_on", a phrase that says on what
//   "errors"    if any, as error_map() gives them
//   "corrections"  of a route model, as corrections_of() gives them
void write(const std::string& path, const Json& contents);

}  // namespace onward::report
