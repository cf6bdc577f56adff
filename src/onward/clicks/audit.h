#pragma once

#include <string>
#include <vector>

#include "onward/clicks/grouping.h"
#include "onward/table/text.h"

// The look at a log after it is read, for data that is well formed and would still give a wrong model. What
// is certain is put right and counted. What is doubtful is refused, with the option that settles it.
namespace onward::clicks {

// Which ids stand for nothing, by their spelling or because the user says so.
class Placeholders {
 public:
  explicit Placeholders(const LogOptions& options) : missing_(options.missing), real_(options.real) {}

  bool is_declared_missing(std::string_view id) const { return is_in(missing_, id); }
  bool is_declared_real(std::string_view id) const { return is_in(real_, id); }
  bool is_no_item(std::string_view id) const {
    return id.empty() || is_declared_missing(id) ||
           (table::could_be_placeholder(id) && table::means_missing(id) && !is_declared_real(id));
  }
  bool is_nobody(std::string_view id) const {
    return id.empty() || is_declared_missing(id) ||
           (table::could_be_placeholder(id) && table::means_nobody(id) && !is_declared_real(id));
  }

 private:
  static bool is_in(const std::vector<std::string>& ids, std::string_view id) {
    return !ids.empty() && std::find(ids.begin(), ids.end(), id) != ids.end();
  }

  const std::vector<std::string>&missing_, &real_;
};

// Tells events that have no item by their nature, such as searches, from clicks that have lost theirs.
class MissingItems {
 public:
  // Consecutive rows from this line on. Type 0 is that of a log with no types.
  struct Run {
    std::size_t line, rows;
    Index type;
    bool has_item;
  };

  // Takes them in the order of the files.
  void add(const Run& run);
  // Refuses a file in which most clicks, or a long stretch of them, have none.
  void end_file(const std::string& file, const std::string& column, const LogOptions& options);

 private:
  struct Tally {
    bool ever_has_items = false;
    std::size_t with = 0, without = 0;  // In this file.
  };
  struct Stretch {
    std::size_t rows = 0, line = 0;
  };

  std::vector<Tally> types_;
  Stretch current_, longest_;
};

// Returns whether the file runs newest first.
bool settle_direction(const table::TimeDirection& direction, const std::string& file,
                      const LogOptions& options);

// Marks the copies, and refuses a placeholder among the owners or too many far-off times. The sessions are in
// order of time.
void audit_sessions(Grouping& grouping, const GroupingRules& rules, const Texts& owners,
                    const LogOptions& options, Reading& reading);

// Refuse ids that a spreadsheet or a data frame has made numbers of.
void refuse_rounded(const Texts& ids, std::string_view meaning, const LogOptions& options);
void refuse_float_twins(const Vocabulary& items, const LogOptions& options);

}  // namespace onward::clicks
