#pragma once

#include <map>
#include <string_view>

namespace onward::server {

// The files of web/, by name. The build embeds them.
const std::map<std::string_view, std::string_view>& files();

}  // namespace onward::server
