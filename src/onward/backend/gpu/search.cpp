// Exact top-k: every score in fp32, and then a selection.
#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/products.h"

namespace onward::gpu {
namespace {

class WholeIndex final : public RowIndex {
 public:
  WholeIndex(Matrix table, bool unit_rows) : table_(table) {
    if (!unit_rows) return;
    unit_table_ = Queue::allocate(table.size() * sizeof(float));
    table_ = matrix_at(unit_table_.get(), table.rows, table.cols);
    const Queue::Turn queue;
    queue->add(table.rows, Normalise{queue->out(table_), queue->in(table), {}, 1});
  }

  Jagged<Scored> top_k(Matrix queries, std::size_t k, RowFilter filter) const override {
    constexpr std::size_t kMostScores = 32 << 20;
    const std::size_t at_once = kMostScores / (table_.rows + 1) + 1;
    k = std::min(k, table_.rows);
    Jagged<Scored> best;
    std::vector<Select::Found> found;
    for (std::size_t first = 0; first < queries.rows; first += at_once) {
      const std::size_t count = std::min(at_once, queries.rows - first);
      Jagged<Index> excluded;
      for (std::size_t i = 0; i < count && filter.excluded.rows() > 0; ++i)
        excluded.add_row(filter.excluded[first + i]);
      found.resize(count * k);
      if (k > 0) select(found, queries.slice(first, count), {excluded, filter.allowed});
      for (std::size_t i = 0; i < count; ++i) {
        for (const auto [score, row] : std::span(found).subspan(i * k, k)) {
          if (score == scalar::kNever) break;
          best.values.push_back({row, score});
        }
        best.end_row();
      }
    }
    return best;
  }

 private:
  void select(std::span<Select::Found> found, Matrix queries, RowFilter filter) const {
    const Queue::Turn queue;
    const Count rows = table_.rows, run_length = pieces_of(std::sqrt(rows), kWarp) * kWarp,
                runs = pieces_of(rows, run_length);
    const Matrix scores = matrix_at(queue->scratch<float>(queries.rows * rows), queries.rows, rows);
    multiply(*queue, scores, queries, table_, Product::kTransposed, Precision::kFp32);
    auto* best = queue->scratch<Select::Found>(found.size());
    queue->add(
        queries.rows * runs,
        Select{rows, run_length, static_cast<Count>(found.size() / queries.rows), queue->out(scores).numbers,
               queue->stage(filter.excluded), queue->stage(filter.allowed),
               queue->scratch<Select::Found>(queries.rows * runs), best, queue->counters(queries.rows)});
    queue->copy_out(std::as_writable_bytes(found), best);
  }

  Matrix table_;
  Buffer unit_table_;
};

class Search final : public SearchKernels {
 public:
  std::unique_ptr<RowIndex> index(Matrix table, bool unit_rows) const override {
    return std::make_unique<WholeIndex>(table, unit_rows);
  }
};

}  // namespace

void add_search(Backend& backend) { backend.search = std::make_unique<Search>(); }

}  // namespace onward::gpu
