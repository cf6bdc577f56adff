#pragma once

#include <map>
#include <string_view>

namespace onward::report {

// The files of web/, and Leaflet's if the server is built, by name. The build embeds them.
const std::map<std::string_view, std::string_view>& files();

}  // namespace onward::report
