#include "onward/table/time_zone.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <cmath>

#include "onward/base/request_error.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

cctz::time_point<cctz::seconds> point_at(double moment) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(std::llround(std::clamp(moment, -9e9, 9e9))));
}

// cctz would also open a path, and takes "localtime" for whatever this machine is set to.
bool is_zone_name(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && name.find_first_of(".:") == name.npos;
}

}  // namespace

bool has_offset(std::string_view text) {
  const std::string_view clock = text.substr(std::min(text.find(':'), text.size()));
  return text.ends_with('Z') || clock.find_first_of("Zz+-") != clock.npos ||
         clock.find("UTC") != clock.npos || clock.find("GMT") != clock.npos;
}

struct TimeZone::Rules {
  cctz::time_zone zone;
};

TimeZone::TimeZone(std::string name) : name_(std::move(name)) {
  cctz::time_zone zone;
  if (!is_zone_name(name_) || !cctz::load_time_zone(name_, &zone)) {
    throw InputError(
        "there is no time zone {} on this machine; give a name such as Europe/Lisbon or America/New_York, "
        "and check that the package tzdata is installed",
        excerpt(name_));
  }
  rules_ = std::make_shared<const Rules>(Rules{zone});
}

LocalTime TimeZone::local(double moment) const {
  const cctz::civil_second shown = cctz::convert(point_at(moment), rules_->zone);
  const cctz::civil_day day(shown);
  return {static_cast<int>(cctz::get_weekday(day)),
          static_cast<float>(shown - cctz::civil_second(day)) / 3600};
}

Time TimeZone::from_clocks(Time time) const {
  const std::int64_t whole = time / kSecond;
  const auto moment = cctz::convert(cctz::civil_second() + whole, rules_->zone);
  return time + (moment.time_since_epoch().count() - whole) * kSecond;
}

double TimeZone::parse(std::string_view text) const {
  if (text == "now")
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  // A number outside the years 2001 to 2096 is more likely an hour, or a date such as 202403010830.
  const std::optional<Time> time = parse_time(text);
  if (!time || (parse_number(text) && (to_seconds(*time) < 1e9 || to_seconds(*time) > 4e9))) {
    throw RequestError(RequestError::kBadValue,
                       "{} is not a time; give one like 2024-03-01T08:30, seconds since 1970, or now",
                       excerpt(text));
  }
  return to_seconds(parse_number(text) || has_offset(text) ? *time : from_clocks(*time));
}

std::string TimeZone::format(double moment) const {
  return cctz::format("%Y-%m-%dT%H:%M:%S%Ez", point_at(moment), rules_->zone);
}

}  // namespace onward::table
