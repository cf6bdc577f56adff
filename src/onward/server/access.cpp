#include "onward/server/access.h"

#include "onward/table/text.h"

namespace onward::server {

bool holds_token(std::string_view authorization, std::string_view token) {
  if (table::fold(table::take_until(authorization, ' ')) != "bearer") return false;
  const std::string_view given = table::trim(authorization);
  std::size_t difference = given.size() ^ token.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ token[i % token.size()]);
  return difference == 0;
}

bool is_local_name(std::string_view host) {
  if (host.starts_with('[')) return true;
  const std::string_view name = table::take_until(host, ':');
  return name.find('.') == std::string_view::npos || name.ends_with(".localhost") ||
         name.find_first_not_of("0123456789.") == std::string_view::npos;
}

}  // namespace onward::server
