#include "onward/train/exchange.h"

#include <algorithm>

namespace onward {
namespace {

// In a notice, in place of a count of rows.
constexpr Index kWhole = ~Index{0};

}  // namespace

GradientExchange::GradientExchange(const Ranks& ranks, const Parameters& parameters)
    : ranks_(ranks),
      parameters_(parameters),
      backend_(parameters.backend()),
      arena_(backend_.arena()),
      entries_(parameters.size()) {}

std::span<const ParameterGradient> GradientExchange::sum(std::span<const ParameterGradient> own) {
  if (ranks_.count() == 1) return own;
  arena_.reset();
  sums_.clear();
  announce(own);
  sum_whole();
  for (const Parameter& parameter : parameters_) {
    if (Entry& entry = entries_[parameter.number]; !entry.whole) sum_rows(parameter, entry);
  }
  return sums_;
}

// Each rank tells what it has of each parameter, which is nothing if none of the batch was its own.
void GradientExchange::announce(std::span<const ParameterGradient> own) {
  for (Entry& entry : entries_) {
    entry.own = {};
    entry.whole = false;
    entry.rows.clear();
  }
  for (const auto& [parameter, gradient] : own) entries_[parameter->number].own = gradient;
  notice_.clear();
  for (const Entry& entry : entries_) {
    notice_.push_back(entry.own.only_rows() ? entry.own.rows.size() : kWhole);
    if (entry.own.only_rows()) notice_.insert(notice_.end(), entry.own.rows.begin(), entry.own.rows.end());
  }
  ranks_.gather(notice_, notices_);
  exchanged_.gathered += notices_.values.size() * sizeof(Index);

  for (std::size_t rank = 0; rank < ranks_.count(); ++rank) {
    const Index* next = notices_[rank].data();
    for (Entry& entry : entries_) {
      const Index count = *next++;
      entry.whole |= count == kWhole;
      next += entry.rows.emplace_back(next, count == kWhole ? 0 : count).size();
    }
  }
}

// In one call, since on a network each costs a round trip or more.
void GradientExchange::sum_whole() {
  // Each gradient starts on a line of so many numbers, which keeps it aligned.
  constexpr std::size_t kLine = 4;
  const auto lines_of = [&](const Parameter& parameter) {
    return entries_[parameter.number].whole ? (parameter.value.size() + kLine - 1) / kLine : 0;
  };
  std::size_t lines = 0;
  for (const Parameter& parameter : parameters_) lines += lines_of(parameter);
  const Matrix all = arena_.matrix(lines, kLine);
  std::size_t next = 0;
  for (const Parameter& parameter : parameters_) {
    if (!entries_[parameter.number].whole) continue;
    const Matrix whole =
        all.slice(next, lines_of(parameter)).reshaped(parameter.value.rows, parameter.value.cols);
    write_out(whole, entries_[parameter.number].own);
    sums_.push_back({&parameter, {.dense = whole}});
    next += lines_of(parameter);
  }
  backend_.edit(all, [&](const HostMatrix& numbers) { ranks_.sum(numbers); });
  exchanged_.summed += all.size() * sizeof(float);
}

void GradientExchange::write_out(Matrix whole, const Gradient& gradient) const {
  const bool factored = gradient.factored.weights != nullptr;
  if (factored) backend_.catalogue->expand(whole, gradient.factored);
  if (gradient.dense) backend_.elements->add({whole, factored}, gradient.dense, {});
  // With no part at all, this writes the zeros.
  backend_.sparse->scatter({whole, !gradient.only_rows()}, gradient.rows, {}, gradient.row_values);
}

// The pooled rows are those that several ranks used, and then each rank's others.
void GradientExchange::sum_rows(const Parameter& table, Entry& entry) {
  std::vector<Index>&pooled = entry.pooled_rows, &marks = entry.marks;
  pooled.clear();
  marks.resize(table.value.rows);
  for (const auto rows : entry.rows) {
    for (const Index row : rows) {
      if (++marks[row] == 2) pooled.push_back(row);
    }
  }
  std::vector<std::size_t> offsets{pooled.size()};
  for (const auto rows : entry.rows) {
    std::ranges::copy_if(rows, std::back_inserter(pooled), [&](Index row) { return marks[row] == 1; });
    offsets.push_back(pooled.size());
  }
  if (pooled.empty()) return;

  for (Index slot = 0; slot < pooled.size(); ++slot) marks[pooled[slot]] = slot;
  slots_.clear();
  for (const Index row : entry.own.rows) slots_.push_back(marks[row]);
  for (const Index row : pooled) marks[row] = 0;

  const Matrix values = arena_.matrix(pooled.size(), table.value.cols), shared = values.slice(0, offsets[0]);
  backend_.sparse->scatter(values, slots_, {}, entry.own.row_values);
  backend_.edit(values, [&](const HostMatrix& numbers) {
    ranks_.sum(numbers.first(shared.size()));
    ranks_.fill_in(numbers.data(), values.cols * sizeof(float), offsets);
  });
  sums_.push_back({&table, {.rows = pooled, .row_values = values}});
  exchanged_.summed += shared.size() * sizeof(float);
  exchanged_.gathered += (values.size() - shared.size()) * sizeof(float);
}

}  // namespace onward
