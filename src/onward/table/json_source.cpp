#include <simdjson.h>

#include <map>

#include "onward/base/error.h"
#include "onward/base/vocabulary.h"
#include "onward/table/limits.h"
#include "onward/table/text_source.h"

namespace onward::table {
namespace {

namespace json = simdjson::ondemand;

// Calls a visitor for each value of a line under its dotted path, such as events.aid:
// visitor.value(path, text), and visitor.object(path, read) for each object in a list, to be read by read().
template <class Visitor>
class Walker {
 public:
  explicit Walker(Visitor& visitor) : visitor_(visitor) {}

  // Returns why the line cannot be read, or nothing. SIMDJSON_PADDING bytes after it must be readable.
  std::string walk(std::string_view line) {
    try {
      path_.clear();
      json::document document =
          parser_.iterate(line.data(), line.size(), line.size() + simdjson::SIMDJSON_PADDING);
      walk_object(document.get_object(), 1);
      if (document.current_location().error() == simdjson::SUCCESS)
        return "there is more than one JSON value";
      return {};
    } catch (const simdjson::simdjson_error& error) {
      if (path_.size() > kMaxNameBytes)
        return fmt::format("a JSON key is longer than {} bytes, the limit", kMaxNameBytes);
      if (error.error() == simdjson::DEPTH_ERROR) {
        return fmt::format("the JSON is nested deeper than {} levels, the limit", kMaxNesting);
      }
      return fmt::format("{} is not one whole JSON object; it may be cut off, or have a stray comma or quote",
                         excerpt(line));
    }
  }

 private:
  void walk_object(json::object object, std::size_t depth) {
    if (depth > kMaxNesting) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::size_t outer = path_.size();
    for (json::field field : object) {
      if (outer > 0) path_ += '.';
      path_ += std::string_view(field.unescaped_key());
      if (path_.size() > kMaxNameBytes) throw simdjson::simdjson_error(simdjson::CAPACITY);
      walk_value(field.value(), depth);
      path_.resize(outer);
    }
  }

  void walk_value(json::value value, std::size_t depth) {
    switch (json::json_type(value.type())) {
      case json::json_type::object:
        return walk_object(value.get_object(), depth + 1);
      case json::json_type::array:
        return walk_list(value, depth + 1);
      case json::json_type::string:
        return visitor_.value(path_, value.get_string());
      case json::json_type::null:
        return visitor_.value(path_, {});
      default:  // Numbers stay as they are written, since they may be ids.
        return visitor_.value(path_, trim(value.raw_json_token()));
    }
  }

  void walk_list(json::value value, std::size_t depth) {
    const char* first = value.raw_json_token().data() + 1;
    while (*first == ' ' || *first == '\t') ++first;
    json::array list = value.get_array();
    if (*first != '{') return visitor_.value(path_, trim(list.raw_json().value()));
    for (json::value element : list) visitor_.object(path_, [&] { walk_value(element, depth); });
  }

  Visitor& visitor_;
  json::parser parser_;
  std::string path_;
};

// The paths that the first lines use, in order of appearance.
struct Survey {
  struct Paths : std::vector<std::string> {
    void note(const std::string& path) {
      if (size() <= kMaxColumns && seen.add(path) == size()) push_back(path);
    }
    Vocabulary seen;
  };
  Paths values, lists;

  void value(const std::string& path, std::string_view /*text*/) { values.note(path); }

  template <class Read>
  void object(const std::string& path, const Read& read) {
    lists.note(path);
    read();
  }

  // The columns if each object of `list` is a row: its own values, and those of the objects around it.
  std::vector<std::string> columns_with(const std::string& list) const {
    std::vector<std::string> columns;
    for (const std::string& path : values) {
      const auto is_elsewhere = [&](const std::string& other) {
        return (path + '.').starts_with(other + '.') && (path == other || !within(list, other));
      };
      if (std::none_of(lists.begin(), lists.end(), is_elsewhere)) columns.push_back(path);
    }
    return columns;
  }

  static bool within(std::string_view path, std::string_view outer) {
    return consume(path, outer) && (path.empty() || path[0] == '.');
  }
};

using Positions = std::map<std::string, std::size_t, std::less<>>;

// Makes a row of each object in the chosen list, or of each line if there is none.
class RowBuilder {
 public:
  RowBuilder(const Positions& positions, const std::string& list, RowBatch& batch)
      : positions_(positions), list_(list), batch_(batch), width_(positions.size()) {}

  void value(const std::string& path, std::string_view text) {
    const auto found = positions_.find(path);
    if (found != positions_.end()) open_[open_.size() - width_ + found->second] = batch_.keep(text);
  }

  template <class Read>
  void object(const std::string& path, const Read& read) {
    if (Survey::within(list_, path)) gather(path == list_, read);
  }

  // Reads an object. Its values go to all the rows made inside it, even if they follow the list.
  template <class Read>
  void gather(bool is_row, const Read& read) {
    std::vector<std::string_view>& cells = batch_.cells;
    const std::size_t first = cells.size(), own = open_.size();
    open_.resize(own + width_);
    read();
    if (is_row || cells.size() == first) cells.resize(first + width_);
    if (cells.size() > kMaxRowValues) throw std::length_error("too many values");
    for (std::size_t column = 0; column < width_; ++column) {
      if (open_[own + column].empty()) continue;
      for (std::size_t at = first + column; at < cells.size(); at += width_) cells[at] = open_[own + column];
    }
    open_.resize(own);
  }

 private:
  const Positions& positions_;
  const std::string& list_;
  RowBatch& batch_;
  std::size_t width_;
  std::vector<std::string_view> open_;  // The values of each object that is being read, outermost first.
};

class JsonLinesSource : public TextSource {
 public:
  JsonLinesSource(TextStream text, std::span<const ColumnSpec> wanted) : TextSource(std::move(text)) {
    const Survey survey = survey_head();
    columns_ = survey.columns_with(list_);
    for (const std::string& list : survey.lists) {
      std::vector<std::string> columns = survey.columns_with(list);
      const bool by_default = list_.empty() && count_found(wanted, columns_) == 0;
      if (!by_default && count_found(wanted, columns) <= count_found(wanted, columns_)) continue;
      list_ = list;
      columns_ = std::move(columns);
    }
    if (columns_.empty()) throw InputError("{}: the first JSON objects hold no values", text_.name());
    for (const std::string& column : columns_) positions_.emplace(column, positions_.size());
  }

  void split(RowBatch& batch) const override {
    batch.raw.append(simdjson::SIMDJSON_PADDING, '\n');
    RowBuilder builder(positions_, list_, batch);
    Walker walker(builder);
    for_each_line(batch.raw, batch.first_line, [&](std::string_view line, std::size_t number) {
      std::string problem;
      try {
        builder.gather(list_.empty(), [&] { problem = walker.walk(line); });
      } catch (const std::length_error&) {
        throw InputError("{}, line {}: the JSON unfolds into more than {} values, the limit; split the line",
                         text_.name(), number, kMaxRowValues);
      }
      if (problem.empty()) return batch.lines.resize(batch.cells.size() / columns_.size(), number);
      batch.cells.resize(batch.lines.size() * columns_.size());
      batch.skip(number, problem);
    });
  }

 private:
  Survey survey_head() const {
    const simdjson::padded_string head(text_.head());
    Survey survey;
    Walker walker(survey);
    std::size_t good = 0, bad = 0;
    std::string first_problem;
    for_each_line(head, 1, [&](std::string_view line, std::size_t number) {
      const std::string problem = walker.walk(line);
      if (problem.empty()) ++good;
      if (!problem.empty() && bad++ == 0) first_problem = fmt::format("line {}: {}", number, problem);
    });
    if (bad > good) {
      throw InputError("{}, {}; a table in JSON has one object a line, as jq -c '.[]' makes of a list",
                       text_.name(), first_problem);
    }
    if (survey.values.size() > kMaxColumns || survey.lists.size() > kMaxNesting) {
      throw InputError("{} has more than {} keys or {} lists of objects, the limit; export fewer",
                       text_.name(), kMaxColumns, kMaxNesting);
    }
    return survey;
  }

  std::string list_;  // The path of the list whose objects are the rows, if any.
  Positions positions_;
};

}  // namespace

bool is_json(std::string_view head) {
  // A comment or a code fence may come first.
  for (int lines = 0; lines < 3; ++lines) {
    std::string_view start = trim(head);
    if (consume(start, "[")) start = trim(start);
    if (consume(start, "{") && (trim(start).starts_with('"') || trim(start).starts_with('}'))) return true;
    if (!head.starts_with("//") && !head.starts_with('#') && !head.starts_with("```")) break;
    take_until(head, '\n');
  }
  return false;
}

std::unique_ptr<RowSource> json_lines_source(TextStream text, std::span<const ColumnSpec> wanted) {
  return std::make_unique<JsonLinesSource>(std::move(text), wanted);
}

// Here rather than in text.cpp, since simdjson's header is slow to compile.
bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace onward::table
