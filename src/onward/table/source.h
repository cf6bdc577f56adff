#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "onward/table/arrow_abi.h"

namespace onward::table {

// Where a table comes from: a path, "-" for standard input, or a stream of Arrow record batches.
class Source {
 public:
  // Gives the table from its first row each time it is called. The reader releases the stream.
  using OpenStream = std::function<ArrowArrayStream()>;

  Source(std::string path) : path_(std::move(path)) {}
  Source(const char* path) : path_(path) {}
  Source(std::string name, OpenStream open) : name_(std::move(name)), open_(std::move(open)) {}

  // Empty for a stream.
  const std::string& path() const { return path_; }
  // What messages call it.
  std::string name() const;

  // Whether it is a stream, or a Parquet file or folder. Anything else is text.
  bool is_arrow() const;
  ArrowArrayStream open_arrow() const;

 private:
  std::string path_, name_;
  OpenStream open_;
};

// Several sources of one kind of data. A list of paths converts to it.
class Sources : public std::vector<Source> {
 public:
  Sources(std::initializer_list<Source> sources) : vector(sources) {}
  Sources(std::vector<Source> sources) : vector(std::move(sources)) {}
  Sources(const std::vector<std::string>& paths) : vector(paths.begin(), paths.end()) {}

  std::vector<std::string> paths() const;
  // A file that is given twice would count twice, and its held-out rows would also be learned.
  void refuse_repeats() const;
};

// The engine links no Parquet library. A program that has one, as the Python package has, lends it here
// before it reads any table.
using OpenParquet = ArrowArrayStream (*)(const std::string& path);
void read_parquet_with(OpenParquet open);

}  // namespace onward::table
