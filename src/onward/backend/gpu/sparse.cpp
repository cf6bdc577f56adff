#include <utility>

#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/queue.h"

namespace onward::gpu {
namespace {

// The host's share of a step is mostly these two. Rows are short and uneven, so they avoid a loop for each,
// whose end the processor could not predict.
void find_rows_of_entries(std::span<Count> zeros, Pattern pattern) {
  for (std::size_t row = 1; row < pattern.rows() && pattern.begin(row) < zeros.size(); ++row)
    zeros[pattern.begin(row)] = row;
  for (Count row = 0; Count& own : zeros) own = row = std::max(row, own);
}

// Stages a pattern by its columns, and cuts those with many entries into pieces.
void stage_transposed(Queue& queue, Scatter& scatter, Pattern pattern) {
  // The count of a column becomes its cursor, and at last the offset of the next.
  std::vector<Count> offsets(scatter.rows + 1), rows(pattern.entries());
  for (const Index column : pattern.columns()) ++offsets[column + 1];
  std::vector<Scatter::Piece> pieces;
  Count sums = 0;
  for (Count row = 0, start = 0; row < scatter.rows; ++row) {
    const Count terms = std::exchange(offsets[row + 1], start);
    start += terms;
    if (terms <= kPieceRows) continue;
    const Count first = pieces.size(), count = pieces_of(terms, kPieceRows);
    for (Count own = first; own < first + count; ++own) pieces.push_back({row, {sums, first, count, own}});
    ++sums;
  }
  find_rows_of_entries(rows, pattern);
  const auto terms = queue.reserve<Scatter::Term>(pattern.entries());
  for (Count entry = 0; entry < rows.size(); ++entry) {
    const Count row = rows[entry], length = pattern.end(row) - pattern.begin(row);
    terms.values[offsets[pattern.column(entry) + 1]++] = {row, scatter.weights != nullptr ? entry : length};
  }
  scatter.terms = {terms.offset};
  scatter.offsets = queue.stage<Count>(offsets);
  scatter.grid.rows += pieces.size();
  scatter.pieces = queue.stage<Scatter::Piece>(pieces);
  scatter.shares = {queue.scratch<float>(pieces.size() * scatter.grid.cols),
                    queue.counters(sums * scatter.grid.places_in_row())};
}

class Sparse final : public SparseKernels {
 public:
  void gather(Destination y, Pattern pattern, Matrix weights, Matrix x) const override {
    const Queue::Turn queue;
    queue->add(
        Gather{grid_of(y), queue->out(y), queue->stage(pattern), queue->in(weights).numbers, queue->in(x)});
  }

  void scatter(Destination y, Pattern pattern, Matrix weights, Matrix x) const override {
    const Queue::Turn queue;
    Scatter scatter{grid_of(y), static_cast<Count>(y.rows), queue->out(y), {}, {}, {},
                    {},         queue->in(weights).numbers, queue->in(x)};
    stage_transposed(*queue, scatter, pattern);
    queue->add(scatter);
  }

  void dots(Destination y, Pattern pattern, Matrix a, Matrix b) const override {
    const Queue::Turn queue;
    const auto rows = queue->reserve<Count>(pattern.entries());
    find_rows_of_entries(rows.values, pattern);
    queue->add(
        pattern.entries(),
        Dots{queue->out(y), {rows.offset}, queue->stage(pattern.columns()), queue->in(a), queue->in(b)});
  }
};

}  // namespace

void add_sparse(Backend& backend) { backend.sparse = std::make_unique<Sparse>(); }

}  // namespace onward::gpu
