#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "onward/base/jagged.h"

namespace onward {

// Pieces of text in one flat array.
using Texts = Jagged<char>;

inline std::string_view text_at(const Texts& texts, std::size_t row) {
  return {texts[row].data(), texts[row].size()};
}

// Numbers the user's ids from 0, in the order in which they are added. Ids stay text: 007 is not 7.
class Vocabulary {
 public:
  Vocabulary() = default;
  explicit Vocabulary(Texts distinct_ids);

  // The id's number, which is size() - 1 if it is new.
  Index add(std::string_view id);
  std::optional<Index> find(std::string_view id) const;

  std::string_view operator[](Index index) const { return text_at(ids_, index); }
  std::size_t size() const { return ids_.size(); }
  const Texts& ids() const { return ids_; }

 private:
  // A slot holds no text, so that millions of ids cost little more than their characters.
  struct Slot {
    static constexpr Index kEmpty = ~Index{0};
    std::uint32_t hash = 0;
    Index index = kEmpty;
  };

  std::size_t slot_of(std::string_view id, std::uint32_t hash) const;
  void rebuild(std::size_t capacity);

  Texts ids_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace onward
