// The one file that knows MPI. A failed call ends the whole job with a message, which is MPI's default.
#include <mpi.h>

#include <climits>
#include <cstdint>
#include <stdexcept>

#include "onward/base/ranks.h"

namespace onward {
namespace {

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));

// MPI counts in ints, and takes working memory in proportion to a call.
template <class T, class Call>
void in_pieces(std::span<T> values, const Call& call) {
  constexpr std::size_t kPiece = (64 << 20) / sizeof(T);
  for (std::size_t first = 0; first < values.size(); first += kPiece)
    call(values.data() + first, static_cast<int>(std::min(kPiece, values.size() - first)));
}

template <class T>
void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  in_pieces(values, [&](T* data, int count) {
    MPI_Allreduce(MPI_IN_PLACE, data, count, type, operation, MPI_COMM_WORLD);
  });
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    MPI_Comm_rank(MPI_COMM_WORLD, &mine_);
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &on_this_machine_);
    MPI_Comm_free(&machine);
  }

  std::size_t count() const override { return count_; }
  std::size_t mine() const override { return mine_; }
  std::size_t on_this_machine() const override { return on_this_machine_; }

  void sum(std::span<float> values) const override { reduce(values, MPI_FLOAT, MPI_SUM); }
  void sum(std::span<double> values) const override { reduce(values, MPI_DOUBLE, MPI_SUM); }
  void sum(std::span<std::size_t> values) const override { reduce(values, MPI_UINT64_T, MPI_SUM); }
  void least(std::span<std::size_t> values) const override { reduce(values, MPI_UINT64_T, MPI_MIN); }

  void broadcast(std::span<std::byte> bytes, std::size_t from) const override {
    in_pieces(bytes, [&](std::byte* data, int count) {
      MPI_Bcast(data, count, MPI_BYTE, static_cast<int>(from), MPI_COMM_WORLD);
    });
  }

  void fill_in(void* records, std::size_t record_bytes, std::span<const std::size_t> offsets) const override {
    if (offsets.back() * record_bytes > INT_MAX)
      throw std::length_error("one step would exchange more than 2 GB, the limit; lower the batch");
    std::vector<int> sizes(count_), starts(count_);
    for (int rank = 0; rank < count_; ++rank) {
      starts[rank] = static_cast<int>(offsets[rank] * record_bytes);
      sizes[rank] = static_cast<int>(offsets[rank + 1] * record_bytes) - starts[rank];
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, records, sizes.data(), starts.data(), MPI_BYTE, MPI_COMM_WORLD);
  }

  void leave(int status) const override { status == 0 ? MPI_Finalize() : MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  int count_ = 1, mine_ = 0, on_this_machine_ = 1;
};

}  // namespace
}  // namespace onward

extern "C" const onward::Ranks* onward_mpi_ranks() {
  static const onward::MpiRanks ranks;
  return &ranks;
}
