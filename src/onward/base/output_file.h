#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace onward {

// A file that appears whole or not at all: until commit(), whatever was at the path stays as it was.
// A pipe or device, such as /dev/stdout, is written directly. Writes are not buffered.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  // Does all that could run out of room, and leaves only the renaming to commit(), which otherwise calls it.
  void finish();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;  // What commit() replaces: the path with links followed. Empty for a pipe or device.
  int descriptor_ = -1;
  std::string draft_;  // The name of the unfinished file, once it has one.
  bool finished_ = false;
};

// For files that belong together, such as those of a folder: if the disk is full, none is replaced.
template <class... Files>
void commit_together(Files&... files) {
  (files.finish(), ...);
  (files.commit(), ...);
}

// Creates the folder, and those above it, unless it is there.
void create_folder(const std::string& path);

// Refuses, before any work is spent, an output that cannot be written or that is one of the inputs.
void check_output(const std::string& path, const std::vector<std::string>& inputs);

}  // namespace onward
