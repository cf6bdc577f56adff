#include "onward/table/text_source.h"

#include "onward/base/error.h"
#include "onward/table/limits.h"

namespace onward::table {
namespace {

class LineSource : public TextSource {
 public:
  explicit LineSource(TextStream text) : TextSource(std::move(text)) { columns_.resize(1); }

  void split(RowBatch& batch) const override {
    batch.all_utf8 = is_utf8(batch.raw);
    for_each_line(batch.raw, batch.first_line, [&](std::string_view line, std::size_t number) {
      batch.cells.push_back(line);
      batch.lines.push_back(number);
    });
  }
};

}  // namespace

bool TextSource::fetch(RowBatch& batch) {
  std::string& raw = batch.raw;
  raw = unfinished_;
  std::size_t whole = 0;
  while (whole == 0) {
    if (raw.size() > kMaxRowBytes) {
      throw InputError(
          "{}, line {}: the row is longer than {} MiB, the limit; look for a quote that is never closed",
          text_.name(), next_line_, kMaxRowBytes >> 20);
    }
    // Doubling keeps the time for a long row linear.
    const std::size_t more =
        std::min(std::max(raw.size(), TextStream::kChunkBytes), kMaxRowBytes + 1 - raw.size());
    if (!text_.append_to(raw, more)) {
      whole = raw.size();
      break;
    }
    whole = whole_rows(raw);
  }
  unfinished_.assign(raw, whole);
  raw.resize(whole);
  batch.first_line = next_line_;
  next_line_ += count_line_ends(raw);
  return whole > 0;
}

std::unique_ptr<RowSource> line_source(TextStream text) {
  return std::make_unique<LineSource>(std::move(text));
}

}  // namespace onward::table
