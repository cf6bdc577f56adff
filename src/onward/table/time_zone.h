#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "onward/table/time.h"

namespace onward::table {

// A moment as the clocks of some place show it.
struct LocalTime {
  int weekday;  // From 0 for Monday.
  float hour;   // Since midnight, with its fraction.
};

// Whether a written date or time of day says how far it is from UTC.
bool has_offset(std::string_view text);

// The clocks of a place, with their changes for summer. Moments are seconds since 1970.
class TimeZone {
 public:
  // Takes a name of the IANA database, such as Europe/Lisbon, and refuses any other.
  explicit TimeZone(std::string name = "UTC");

  const std::string& name() const { return name_; }
  LocalTime local(double moment) const;

  // The moment at which these clocks show what those of UTC do at `time`.
  Time from_clocks(Time time) const;
  // Reads "now", or what parse_time() does, and refuses anything else. A date with no offset is on these
  // clocks.
  double parse(std::string_view text) const;
  // ISO 8601 to the second, with the offset.
  std::string format(double moment) const;

 private:
  struct Rules;

  std::string name_;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace onward::table
