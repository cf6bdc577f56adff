#include "onward/base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/os.h"

namespace onward {
namespace fs = std::filesystem;
namespace {

std::string draft_name(const fs::path& target) {
  return target.parent_path() / fmt::format(".onward-{:08x}.tmp", std::random_device()());
}

// A full disk is no mistake of the user's.
[[noreturn]] void refuse_path(const char* verb, const std::string& path, int error) {
  if (error != ENOSPC && error != EDQUOT) throw PathError(verb, path, error);
  throw std::system_error(error, std::generic_category(), fmt::format("cannot {} {}", verb, path));
}

// Whoever could read the old file can read the new one, and nobody else.
void copy_access(const struct stat& old, int descriptor) {
  const bool same_group = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t as_for_others = (old.st_mode & 0707) | (old.st_mode & 07) << 3;
  ::fchmod(descriptor, same_group ? old.st_mode & 0777 : as_for_others);
}

}  // namespace

OutputFile::OutputFile(std::string path, FileKind kind) : path_(std::move(path)), kind_(kind) {
  if (path_.empty()) throw InputError("the output path is empty");
  if (path_ == "-") throw InputError("the output must be a path; for standard output, give /dev/stdout");
  if (path_.ends_with(".gz") || path_.ends_with(".zst")) {
    throw InputError("Onward writes no compressed files, so {} would be misnamed; drop its ending", path_);
  }
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) throw PathError("write", path_, errno);
  // The shell may have pointed a descriptor at a file, to append to it.
  if (exists && (!S_ISREG(old.st_mode) || os::names_a_descriptor(path_))) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else if (!exists || ::access(path_.c_str(), W_OK) == 0) {
    // Split trips may have any columns, which only the new file will show.
    if (kind != FileKind::kTripSplit) refuse_other_kind(path_, kind);
    const fs::path target = fs::weakly_canonical(fs::absolute(path_));
    target_ = target;
    descriptor_ = os::open_unnamed(target.parent_path());
    if (descriptor_ < 0 && errno == EOPNOTSUPP) {
      draft_ = draft_name(target);
      descriptor_ = ::open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    if (descriptor_ >= 0 && exists) copy_access(old, descriptor_);
  }
  if (descriptor_ < 0) refuse_path("write", path_, errno);
}

OutputFile::~OutputFile() {
  ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  head_ += bytes.substr(0, kHeadBytes - head_.size());
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

OutputFile& OutputFile::finish() {
  if (target_.empty() || finished_) return *this;
  refuse_other_kind(path_, kind_, head_.empty() ? "\n" : head_);
  if (::fsync(descriptor_) != 0) fail();
  finished_ = true;
  return *this;
}

void OutputFile::commit() {
  if (target_.empty()) return;
  finish();
  if (draft_.empty()) {
    if (os::give_name(descriptor_, target_)) return;
    // Only a rename replaces a file in one step.
    const std::string name = draft_name(target_);
    if (errno != EEXIST || !os::give_name(descriptor_, name)) fail();
    draft_ = name;
  }
  if (::rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

// No call renames several files at once, so all the old ones go before the first new one comes.
void commit_set(const std::vector<OutputFile*>& files) {
  for (OutputFile* file : files) file->finish();
  if (files.size() == 1) return files[0]->commit();
  const auto is_there = [](const OutputFile* file) { return fs::exists(file->target_); };
  // No run leaves the last file alone, so such a table is the user's own, whatever its columns.
  if (const OutputFile* last = files.back(); last->path_.ends_with(".csv") && is_there(last) &&
                                             std::ranges::count_if(files, is_there) == 1 &&
                                             !fs::is_empty(last->target_)) {
    throw InputError(
        "the output {} exists with no {} beside it, so it is not from an earlier run. Choose another folder, "
        "or delete it",
        last->path_, fs::path(files[0]->path_).filename().string());
  }
  // While a file is open, removing it frees no blocks, and so takes microseconds.
  std::vector<std::ifstream> old;
  old.reserve(files.size());
  for (const OutputFile* file : files) old.emplace_back(file->target_);
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    if (::unlink((*file)->target_.c_str()) != 0 && errno != ENOENT) (*file)->fail();
  }
  for (OutputFile* file : files) file->commit();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

bool is_stream(const std::string& path) {
  std::error_code absent;
  return os::names_a_descriptor(path) || fs::is_other(path, absent);
}

void create_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) refuse_path("create the folder", path, error.value());
}

void check_output(const std::string& path, const std::vector<std::string>& inputs, FileKind kind) {
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, absent)) {
      throw InputError("the output {} is also an input; choose another output path", path);
    }
  }
  // Opening and closing a pipe would tell its reader that the output has ended.
  if (!fs::is_fifo(path, absent)) const OutputFile trial(path, kind);
}

}  // namespace onward
