#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onward/base/file_kind.h"

namespace onward {

// A file that appears whole or not at all: until commit(), whatever was at the path stays as it was. It never
// replaces a file of another kind. A pipe or device, such as /dev/stdout, is written directly. Writes are not
// buffered.
class OutputFile {
 public:
  explicit OutputFile(std::string path, FileKind kind = FileKind::kAsWritten);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  // Does all that could be refused or run out of room, and leaves only the naming to commit(), which
  // otherwise calls it.
  OutputFile& finish();
  void commit();

 private:
  friend void commit_set(const std::vector<OutputFile*>& files);

  [[noreturn]] void fail() const;

  std::string path_;
  FileKind kind_;
  std::string target_;  // What commit() replaces: the path with links followed. Empty for a pipe or device.
  int descriptor_ = -1;
  std::string draft_;  // The name of the unfinished file, if it has one.
  std::string head_;
  bool finished_ = false;
};

// For files that belong together, such as those of a folder. If the disk is full or one is refused, none is
// replaced. Old and new files are never side by side, and the last file is there only while the set is whole,
// so it should be the one that readers cannot do without.
void commit_set(const std::vector<OutputFile*>& files);

template <class... Files>
void commit_together(Files&... files) {
  commit_set({&files.finish()...});
}

// Whether the path names a pipe, a device or an open descriptor, beside which no other file belongs.
bool is_stream(const std::string& path);

// Creates the folder, and those above it, unless it is there.
void create_folder(const std::string& path);

// Refuses, before any work is spent, an output that cannot be written, that is one of the inputs, or that
// would replace a file of another kind than this.
void check_output(const std::string& path, const std::vector<std::string>& inputs,
                  FileKind kind = FileKind::kAsWritten);

}  // namespace onward
