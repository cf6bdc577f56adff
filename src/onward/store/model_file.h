#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "onward/base/vocabulary.h"
#include "onward/nn/parameters.h"
#include "onward/store/format.h"

namespace onward {

// Collects a model's parts and writes them as one safetensors file. Arrays are not copied, so they must
// outlive write().
class ModelWriter {
 public:
  // `kind` says which task the model is for.
  explicit ModelWriter(const std::string& kind);

  void describe(const std::string& name, const Json& value);
  void add(const std::string& name, std::span<const float> matrix, std::size_t rows, std::size_t cols) {
    add_array(name, matrix, {rows, cols});
  }
  void add(const Parameters& parameters);
  template <class T>
  void add(const std::string& name, const std::vector<T>& values) {
    using Number = store::Stored<T>;
    const std::span numbers(reinterpret_cast<const Number*>(values.data()),
                            std::span(values).size_bytes() / sizeof(Number));
    add_array(name, numbers, {numbers.size()});
  }
  template <class T>
  void add(const std::string& name, const Jagged<T>& lists) {
    add(name + ".values", lists.values);
    add(name + ".offsets", lists.offsets);
  }

  // Replaces the file whole or not at all.
  void write(const std::string& path) const;

 private:
  struct Tensor {
    std::string name, dtype;
    std::vector<std::size_t> shape;
    std::size_t element_size;
    std::span<const std::byte> bytes;
  };

  template <class T>
  void add_array(const std::string& name, std::span<T> values, std::vector<std::size_t> shape) {
    tensors_.push_back({name, store::dtype_of<std::remove_const_t<T>>(), std::move(shape), sizeof(T),
                        std::as_bytes(values)});
  }

  std::vector<std::pair<std::string, std::string>> metadata_;
  std::vector<Tensor> tensors_;
  std::vector<HostMatrix> downloads_;
};

// Opens a model file, and refuses one that is foreign, cut off or changed. Each part is checked as it is
// read.
class ModelReader {
 public:
  explicit ModelReader(std::string path);
  ~ModelReader();

  int version() const { return version_; }
  std::string kind() const;
  void expect_kind(const std::string& kind) const;
  bool has_description(const std::string& name) const;
  bool has_tensor(const std::string& name) const;
  Json description(const std::string& name) const;
  // The format, kind and every description, after checking the whole file.
  Json summary();

  void read(const Parameters& parameters);
  template <class T>
  void read(const std::string& name, std::vector<T>& values) {
    values.resize(byte_count(name) / sizeof(T));
    read_bytes(name, store::dtype_of<store::Stored<T>>(), std::as_writable_bytes(std::span(values)));
  }
  template <class T>
  void read(const std::string& name, Jagged<T>& lists) {
    read(name + ".values", lists.values);
    read(name + ".offsets", lists.offsets);
    check_offsets(name, lists.offsets, lists.values.size());
  }

  [[noreturn]] void refuse_as_damaged(const std::string& cause) const;

  // Returns `load()`. If that finds a description of another shape than it expects, the file is refused.
  template <class Load>
  auto guarded(const Load& load) const {
    try {
      return load();
    } catch (...) {
      refuse_if_malformed();
    }
  }

 private:
  [[noreturn]] void refuse_if_malformed() const;
  void read_header();
  void check_layout(std::size_t size) const;
  const Json& metadata() const;
  const Json& tensor(const std::string& name) const;
  std::size_t byte_count(const std::string& name) const;
  void read_bytes(const std::string& name, const std::string& dtype, std::span<std::byte> bytes);
  void check_offsets(const std::string& name, const std::vector<std::size_t>& offsets,
                     std::size_t total) const;

  std::string path_;
  std::ifstream file_;
  std::unique_ptr<Json> header_;
  std::size_t data_start_ = 0;
  int version_ = 1;
};

}  // namespace onward
