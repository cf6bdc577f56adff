#include "onward/table/source.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "onward/base/error.h"

namespace onward::table {
namespace {

namespace fs = std::filesystem;

OpenParquet open_parquet = nullptr;

bool is_parquet_file(const fs::path& path) {
  // Looking into a pipe would use up its first bytes.
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return false;
  std::string magic(5, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "PAR1\x15";
}

bool is_parquet_folder(const fs::path& path) {
  std::error_code absent;
  const fs::recursive_directory_iterator files(path, fs::directory_options::skip_permission_denied, absent);
  return std::any_of(begin(files), end(files), is_parquet_file);
}

}  // namespace

std::string Source::name() const { return open_ ? name_ : path_ == "-" ? "standard input" : path_; }

bool Source::is_arrow() const { return open_ || is_parquet_file(path_) || is_parquet_folder(path_); }

ArrowArrayStream Source::open_arrow() const {
  if (open_) return open_();
  if (open_parquet != nullptr) return open_parquet(path_);
  throw InputError(
      "{} is Parquet; read it with the onward command that pip installs, or export it as CSV or JSON Lines",
      path_);
}

std::vector<std::string> Sources::paths() const {
  std::vector<std::string> all;
  for (const Source& source : *this) all.push_back(source.path());
  return all;
}

void Sources::refuse_repeats() const {
  std::set<std::string> seen;
  for (const std::string& path : paths()) {
    std::error_code unresolved;
    const std::string real = fs::canonical(path, unresolved);
    if (!path.empty() && !seen.insert(unresolved ? path : real).second)
      throw InputError("{} is given twice; give each file once", path);
  }
}

void read_parquet_with(OpenParquet open) { open_parquet = open; }

}  // namespace onward::table
