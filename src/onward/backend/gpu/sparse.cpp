#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/queue.h"

namespace onward::gpu {
namespace {

// Stages a pattern by its columns, and cuts those with many entries into pieces.
void stage_transposed(Queue& queue, Scatter& scatter, Pattern pattern) {
  thread_local Jagged<Scatter::Term> terms;
  group_into(terms, scatter.rows, [&](const auto& put) {
    for (Count row = 0; row < pattern.rows(); ++row) {
      const Count begin = pattern.begin(row), end = pattern.end(row);
      for (Count entry = begin; entry < end; ++entry)
        put(pattern.column(entry), {row, scatter.weights != nullptr ? entry : end - begin});
    }
  });
  const auto offsets = queue.reserve<Count>(terms.offsets.size());
  std::ranges::copy(terms.offsets, offsets.values.begin());
  scatter.offsets = {offsets.offset};
  scatter.terms = queue.stage<Scatter::Term>(terms.values);

  std::vector<Scatter::Piece> pieces;
  Count sums = 0;
  for (Count row = 0; row < scatter.rows; ++row) {
    if (terms[row].size() <= kPieceRows) continue;
    const Count first = pieces.size(), count = pieces_of(terms[row].size(), kPieceRows);
    for (Count own = first; own < first + count; ++own) pieces.push_back({row, {sums, first, count, own}});
    ++sums;
  }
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
    for (std::size_t row = 0; row < pattern.rows(); ++row)
      std::ranges::fill(rows.values.subspan(pattern.begin(row), pattern[row].size()), row);
    queue->add(
        pattern.entries(),
        Dots{queue->out(y), {rows.offset}, queue->stage(pattern.columns()), queue->in(a), queue->in(b)});
  }
};

}  // namespace

void add_sparse(Backend& backend) { backend.sparse = std::make_unique<Sparse>(); }

}  // namespace onward::gpu
