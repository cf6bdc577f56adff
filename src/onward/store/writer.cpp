#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/base/output_file.h"
#include "onward/store/model_file.h"

namespace onward {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

std::string store::checksum_of(std::span<const std::byte> bytes) {
  return fmt::format("{:016x}", hash_bytes(bytes));
}

std::string store::checksum_of_header(const Json& header) {
  std::uint64_t sum = 0;
  // Sorted, since Json would search all the leaves for each that it adds.
  const auto leaves = nlohmann::json(header).flatten();
  for (const auto& leaf : leaves.items()) {
    if (leaf.key() != "/__metadata__/checksum") sum += hash_of(leaf.value().dump(), hash_of(leaf.key()));
  }
  return fmt::format("{:016x}", sum);
}

ModelWriter::ModelWriter(const std::string& kind)
    : metadata_{{"format", store::kFormat}, {"version", std::to_string(store::kVersion)}, {"kind", kind}} {}

void ModelWriter::describe(const std::string& name, const Json& value) {
  metadata_.emplace_back("json." + name, value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void ModelWriter::add(const Parameters& parameters) {
  for (const Parameter& parameter : parameters)
    add(parameter.name, downloads_.emplace_back(parameter.read()), parameter.value.rows,
        parameter.value.cols);
}

void ModelWriter::write(const std::string& path) const {
  // The format allows no gaps, so the widest elements go first to keep every tensor aligned.
  std::vector<Tensor> tensors = tensors_;
  std::ranges::stable_sort(tensors, std::greater(), &Tensor::element_size);

  Json header;
  for (const auto& [key, value] : metadata_) header["__metadata__"][key] = value;
  std::size_t offset = 0;
  for (const Tensor& tensor : tensors) {
    const std::size_t end = offset + tensor.bytes.size();
    header["__metadata__"]["checksum." + tensor.name] = store::checksum_of(tensor.bytes);
    header[tensor.name] = {{"dtype", tensor.dtype}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  header["__metadata__"]["checksum"] = store::checksum_of_header(header);
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');

  OutputFile file(path);
  const std::uint64_t length = text.size();
  file.write({reinterpret_cast<const char*>(&length), sizeof length});
  file.write(text);
  for (const Tensor& tensor : tensors)
    file.write({reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size()});
  file.commit();
}

}  // namespace onward
