#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "onward/base/output_file.h"

namespace onward {

// Where a split of clicks or trips goes.
struct SplitFolder {
  explicit SplitFolder(const std::filesystem::path& folder)
      : path(folder), train(folder / "train.csv"), test(folder / "test.csv") {}

  // Creates the folder, and refuses before any work is spent if its files could not be written.
  void prepare(const std::vector<std::string>& inputs, FileKind kind) const {
    create_folder(path);
    for (const std::string& file : {train, test}) check_output(file, inputs, kind);
  }

  std::string path, train, test;
};

}  // namespace onward
