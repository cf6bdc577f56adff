#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/store/model_file.h"

namespace onward {
namespace {

// Far above real files. A header takes a few kilobytes and nests three deep, and the longest description
// has a few values for each epoch.
constexpr std::size_t kMaxHeaderBytes = 4 << 20, kMaxHeaderValues = 10'000, kMaxDescriptionValues = 200'000;
constexpr std::size_t kMaxDepth = 8, kMaxKeys = 2000, kMaxKeyBytes = 256;

bool is_within_limits(const nlohmann::json& value, std::size_t depth, std::size_t& values_left) {
  if (depth > kMaxDepth || values_left-- == 0 || (value.is_object() && value.size() > kMaxKeys)) return false;
  if (!value.is_structured()) return true;
  for (const auto& part : value.items()) {
    if (part.key().size() > kMaxKeyBytes || !is_within_limits(part.value(), depth + 1, values_left))
      return false;
  }
  return true;
}

// Json copies by recursion and finds keys by searching, so the text is first measured as a sorted tree.
std::optional<Json> parse_modest(const std::string& text, std::size_t most_values) {
  const auto tree = nlohmann::json::parse(text, nullptr, false);
  // The parser takes a NUL for the end.
  if (tree.is_discarded() || text.find('\0') != std::string::npos || !is_within_limits(tree, 0, most_values))
    return std::nullopt;
  return Json::parse(text);
}

}  // namespace

ModelReader::ModelReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) throw PathError("read", path_, errno);
  if (std::filesystem::is_directory(path_)) throw PathError("read", path_, EISDIR);
  guarded([&] { read_header(); });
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
  std::optional<Json> header = parse_modest(text, kMaxHeaderValues);
  if (!header || text[text.find_last_not_of(' ')] != '}') refuse_as_damaged("its header is malformed");
  header_ = std::make_unique<Json>(std::move(*header));
  if (!header_->contains("__metadata__") || metadata().value("format", "") != store::kFormat) {
    throw InputError("{} is not an Onward model: it is a safetensors file from another program", path_);
  }
  for (const std::string version = metadata().at("version"); version != std::to_string(version_);) {
    if (++version_ <= store::kVersion) continue;
    throw InputError("{} has model format {}, and this Onward reads up to format {}; upgrade Onward", path_,
                     version, store::kVersion);
  }
  if (metadata().at("checksum") != store::checksum_of_header(*header_))
    refuse_as_damaged("its header has changed");
  if (!std::ranges::all_of(metadata(), [](const Json& value) { return value.is_string(); }))
    refuse_as_damaged("its metadata is not all text");
  data_start_ = sizeof length + length;
  check_layout(size);
}

// The tensors must fill the rest of the file, so that a checksum covers every byte, and none is read twice.
void ModelReader::check_layout(std::size_t size) const {
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (const auto& entry : header_->items()) {
    if (entry.key() == "__metadata__") continue;
    const Json &begin = entry.value().at("data_offsets").at(0), &end = entry.value().at("data_offsets").at(1);
    if (!begin.is_number_unsigned() || !end.is_number_unsigned() || !entry.value().at("dtype").is_string())
      refuse_as_damaged(entry.key() + " has no valid place or type");
    places.emplace_back(begin, end);
  }
  std::ranges::sort(places);
  std::size_t expected = data_start_;
  for (const auto& [begin, end] : places) {
    if (begin != expected - data_start_ || end < begin || end > ~data_start_)
      refuse_as_damaged("its tensors overlap or leave a gap");
    expected = data_start_ + end;
  }
  if (size < expected) {
    throw InputError("{} is cut off: it has {} of its {} bytes; copy or train it again", path_, size,
                     expected);
  }
  if (size > expected) refuse_as_damaged("it has bytes after its end");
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

bool ModelReader::has_tensor(const std::string& name) const { return header_->contains(name); }

Json ModelReader::description(const std::string& name) const {
  std::optional<Json> value = parse_modest(metadata().value("json." + name, ""), kMaxDescriptionValues);
  if (!value) refuse_as_damaged("it lacks its " + name);
  return std::move(*value);
}

Json ModelReader::summary() {
  std::vector<std::byte> bytes;
  for (const auto& entry : header_->items()) {
    if (entry.key() == "__metadata__") continue;
    bytes.resize(byte_count(entry.key()));
    read_bytes(entry.key(), entry.value().value("dtype", ""), bytes);
  }
  Json summary{{"kind", kind()}, {"format_version", version_}};
  for (const auto& entry : metadata().items()) {
    if (entry.key().starts_with("json.")) summary[entry.key().substr(5)] = description(entry.key().substr(5));
  }
  return summary;
}

void ModelReader::read(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    parameter.edit([&](const HostMatrix& values) {
      read_bytes(parameter.name, store::dtype_of<float>(), std::as_writable_bytes(values));
    });
    // Training writes no such weights, and they would give answers that mean nothing.
    if (!std::isfinite(parameters.backend().sum_of_squares(parameter.value)))
      refuse_as_damaged(parameter.name + " is not finite");
  }
}

const Json& ModelReader::tensor(const std::string& name) const {
  if (!has_tensor(name)) refuse_as_damaged("it lacks " + name);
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

void ModelReader::refuse_if_malformed() const {
  try {
    throw;
  } catch (const Json::exception& error) {
    refuse_as_damaged(fmt::format("its header is malformed ({})", error.what()));
  }
}

void ModelReader::refuse_as_damaged(const std::string& cause) const {
  throw InputError("{} is damaged: {}; copy or train it again", path_, cause);
}

}  // namespace onward
