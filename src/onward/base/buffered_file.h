#pragma once

#include <string>

#include "onward/base/output_file.h"

namespace onward {

// An OutputFile that is written a line at a time: append to `text`, then call end_line().
class BufferedFile {
 public:
  explicit BufferedFile(const std::string& path, FileKind kind = FileKind::kAsWritten) : file_(path, kind) {}

  void end_line() {
    text += '\n';
    if (text.size() > 1 << 20) flush();
  }

  OutputFile& finish() {
    flush();
    return file_.finish();
  }

  void commit() {
    flush();
    file_.commit();
  }

  std::string text;

 private:
  void flush() {
    file_.write(text);
    text.clear();
  }

  OutputFile file_;
};

}  // namespace onward
