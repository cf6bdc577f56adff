#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Tells the kinds of file that Onward writes from their first bytes, so that none replaces another kind.
namespace onward {

enum class FileKind : std::uint8_t {
  kAsWritten,  // Not stated: the bytes that are written will tell.
  kSessionModel,
  kRouteModel,
  kReport,
  kOnnx,
  kOnnxIds,
  kRecommendations,
  kItemVectors,
  // These four are CSV or GeoJSON.
  kMatches,
  kPlans,  // Or samples.
  kScores,
  kDetours,
  kFixes,
  kCorrections,
  kEdges,
  kClickSplit,
  kTripSplit,  // Only if stated, since it has the columns of whatever was split.
};

// So much of a file's start tells its kind.
inline constexpr std::size_t kHeadBytes = 1 << 20;

// Whether it starts as safetensors files do, even if it is cut off or damaged further on.
bool starts_as_model(std::string_view head);
bool is_model_file(const std::string& path);

// Refuses to replace the file at `path`, if there is one, unless it is empty or of this kind. `head` is the
// start of the new file, once that is known. A table must then also have no column that the new one lacks,
// but for those that come and go with options.
void refuse_other_kind(const std::string& path, FileKind stated, std::string_view head = "");

}  // namespace onward
