#pragma once

#include <string>
#include <vector>

#include "onward/base/json.h"

namespace onward {

// The bytes of a small trained model of each kind and recipe. The session models know the items "i0" to
// "i11", and the route models a grid_network(), or cells over it.
enum TinyModel { kTunedShop, kPaperShop, kTunedTown, kPaperTown, kTownOfCells, kTinyModelCount };
const std::string& tiny_model(TinyModel which);

// Loads a model of either kind, and returns its answer to each kind of query, or why it has none.
std::string answers_of(const std::string& path);

// A model file taken apart, so that it can be changed and then given checksums that match.
struct ModelParts {
  explicit ModelParts(const std::string& file);

  std::string& tensor(const std::string& name);
  std::string& text(const std::string& key);

  // The header for the parts as they now are, without its own checksum.
  Json header() const;
  std::string sealed(Json header) const;
  std::string sealed() const;

  struct Part {
    std::string name, content, dtype{};
  };
  std::vector<Part> metadata, tensors;
};

}  // namespace onward
