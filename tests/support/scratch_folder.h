#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

namespace onward {

// A temporary folder that is removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder() : root_(std::filesystem::temp_directory_path() / "onward-test-XXXXXX") {
    if (::mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot create " + root_);
  }
  ~ScratchFolder() { std::filesystem::remove_all(root_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path(const std::string& name = "") const { return root_ + "/" + name; }

  // Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const {
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

  std::string read(const std::string& name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string root_;
};

}  // namespace onward
