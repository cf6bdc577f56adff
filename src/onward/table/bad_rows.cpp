#include "onward/table/bad_rows.h"

#include <nlohmann/json.hpp>

#include "onward/base/error.h"

namespace onward::table {

BadRows& BadRows::operator+=(const BadRows& other) {
  rows += other.rows;
  count += other.count;
  examples.insert(examples.end(), other.examples.begin(), other.examples.end());
  examples.resize(std::min(examples.size(), kMaxExamples));
  return *this;
}

Json BadRows::summary() const { return {{"count", count}, {"examples", examples}}; }

std::vector<std::string> BadRows::notes() const {
  std::vector<std::string> lines;
  lines.reserve(examples.size() + 1);
  for (const std::string& example : examples) lines.push_back("Skipped " + example);
  if (count > examples.size()) lines.push_back(fmt::format("Skipped {} bad rows in all", count));
  return lines;
}

void Tolerance::check(const BadRows& bad, bool at_end) const {
  constexpr std::size_t kFew = 5, kHopeless = 100'000;
  const bool most_are_bad = 2 * bad.count > bad.rows;
  const bool too_many = most     ? bad.count > *most
                        : at_end ? most_are_bad || bad.count > std::max(kFew, bad.rows / 100)
                                 : most_are_bad && bad.count > kHopeless;
  if (!too_many) return;
  throw InputError("{}. {} of {}{} rows are bad, which is too many; mend the file{}", bad.examples.front(),
                   bad.count, at_end ? "" : "the first ", bad.rows,
                   option.empty() ? "" : ", or allow them with " + option);
}

}  // namespace onward::table
