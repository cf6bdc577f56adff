#include "onward/network/profile.h"

#include "onward/base/error.h"
#include "onward/table/text.h"

namespace onward {

const Profile& profile_named(std::string_view name) {
  std::string names;
  for (const Profile* profile : kProfiles) {
    if (name.empty() || name == profile->name) return *profile;
    names.append(names.empty() ? "" : ", ").append(profile->name);
  }
  throw InputError("there is no profile {}; choose from {}", table::excerpt(name), names);
}

}  // namespace onward
