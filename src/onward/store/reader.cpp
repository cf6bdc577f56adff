#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/store/model_file.h"

namespace onward {
namespace {

// Far above real headers, which take a few kilobytes and nest three deep.
constexpr std::size_t kMaxHeaderBytes = 4 << 20;
constexpr int kMaxHeaderDepth = 8;

}  // namespace

ModelReader::ModelReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) throw PathError("read", path_, errno);
  if (std::filesystem::is_directory(path_)) throw PathError("read", path_, EISDIR);
  try {
    read_header();
  } catch (const Json::exception&) {
    refuse_as_damaged("its header is malformed");
  }
}

ModelReader::~ModelReader() = default;

void ModelReader::read_header() {
  const std::streamoff size = file_.seekg(0, std::ios::end).tellg();
  if (size < 0) throw InputError("cannot read a model from {}: it must be a file, not a pipe", path_);
  if (size == 0) throw InputError("{} is empty, so it is not an Onward model", path_);
  std::uint64_t length = 0;
  file_.seekg(0).read(reinterpret_cast<char*>(&length), sizeof length);
  if (length > kMaxHeaderBytes || file_.peek() != '{') {
    throw InputError("{} is not an Onward model: it is not a safetensors file", path_);
  }
  std::string text(length, ' ');
  if (!file_.read(text.data(), static_cast<std::streamsize>(length))) {
    throw InputError("{} is cut off inside its header; copy or train it again", path_);
  }
  header_ = std::make_unique<Json>(Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxHeaderDepth) refuse_as_damaged("its header nests too deeply");
    return true;
  }));
  if (!header_->contains("__metadata__") || metadata().value("format", "") != store::kFormat) {
    throw InputError("{} is not an Onward model: it is a safetensors file from another program", path_);
  }
  if (const std::string version = metadata().at("version"); version != std::to_string(store::kVersion)) {
    throw InputError("{} has model format {}, and this Onward reads format {}; upgrade Onward", path_,
                     version, store::kVersion);
  }
  if (metadata().at("checksum") != store::checksum_of_header(*header_))
    refuse_as_damaged("its header has changed");

  data_start_ = sizeof length + length;
  std::size_t expected = data_start_;
  for (const auto& entry : header_->items()) {
    if (entry.key() == "__metadata__") continue;
    const std::size_t begin = entry.value().at("data_offsets").at(0),
                      end = entry.value().at("data_offsets").at(1);
    if (begin > end || end > ~data_start_) refuse_as_damaged(entry.key() + " has no valid place");
    expected = std::max(expected, data_start_ + end);
  }
  if (std::cmp_less(size, expected)) {
    throw InputError("{} is cut off: it has {} of its {} bytes; copy or train it again", path_, size,
                     expected);
  }
  if (std::cmp_greater(size, expected)) refuse_as_damaged("it has bytes after its end");
}

const Json& ModelReader::metadata() const { return header_->at("__metadata__"); }

std::string ModelReader::kind() const { return metadata().value("kind", ""); }

void ModelReader::expect_kind(const std::string& kind) const {
  if (this->kind() == kind) return;
  throw InputError("{} is a {} model, and a {} model is needed", path_, this->kind(), kind);
}

bool ModelReader::has_description(const std::string& name) const {
  return metadata().contains("json." + name);
}

Json ModelReader::description(const std::string& name) const {
  Json value = Json::parse(metadata().value("json." + name, ""), nullptr, false);
  if (value.is_discarded()) refuse_as_damaged("it lacks its " + name);
  return value;
}

Json ModelReader::summary() {
  std::vector<std::byte> bytes;
  for (const auto& entry : header_->items()) {
    if (entry.key() == "__metadata__") continue;
    bytes.resize(byte_count(entry.key()));
    read_bytes(entry.key(), entry.value().value("dtype", ""), bytes);
  }
  Json summary{{"kind", kind()}, {"format_version", store::kVersion}};
  for (const auto& entry : metadata().items()) {
    if (entry.key().starts_with("json.")) summary[entry.key().substr(5)] = description(entry.key().substr(5));
  }
  return summary;
}

void ModelReader::read(const std::string& name, Matrix matrix) {
  read_bytes(name, store::dtype_of<float>(), std::as_writable_bytes(matrix.values()));
}

void ModelReader::read(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) read(parameter.name, parameter.value);
}

const Json& ModelReader::tensor(const std::string& name) const {
  if (!header_->contains(name)) refuse_as_damaged("it lacks " + name);
  return header_->at(name);
}

std::size_t ModelReader::byte_count(const std::string& name) const {
  const Json& offsets = tensor(name)["data_offsets"];
  return offsets[1].get<std::size_t>() - offsets[0].get<std::size_t>();
}

void ModelReader::read_bytes(const std::string& name, const std::string& dtype, std::span<std::byte> bytes) {
  if (tensor(name).value("dtype", "") != dtype || byte_count(name) != bytes.size()) {
    refuse_as_damaged(name + " has the wrong type or size");
  }
  file_.seekg(static_cast<std::streamoff>(data_start_ + tensor(name)["data_offsets"][0].get<std::size_t>()));
  file_.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  if (!file_ || metadata().value("checksum." + name, "") != store::checksum_of(bytes)) {
    refuse_as_damaged(name + " does not match its checksum");
  }
}

void ModelReader::check_offsets(const std::string& name, const std::vector<std::size_t>& offsets,
                                std::size_t total) const {
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != total ||
      !std::ranges::is_sorted(offsets)) {
    refuse_as_damaged("the offsets of " + name + " are out of order");
  }
}

void ModelReader::refuse_as_damaged(const std::string& cause) const {
  throw InputError("{} is damaged: {}; copy or train it again", path_, cause);
}

}  // namespace onward
