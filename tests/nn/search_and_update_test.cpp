#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "onward/base/parallel.h"
#include "onward/train/optimiser.h"
#include "support/op_check.h"

namespace onward {
namespace {

double score_of(const Plain& table, Index row, const double* query, bool unit_rows) {
  const double* key = &table.values[row * table.cols];
  const double length = unit_rows ? std::sqrt(std::inner_product(key, key + table.cols, key, 0.0)) : 1;
  return std::inner_product(key, key + table.cols, query, 0.0) / length;
}

// Every allowed row's score, best first.
std::vector<double> all_scores(const Plain& table, const double* query, bool unit_rows,
                               const std::function<bool(Index)>& allowed) {
  std::vector<double> scores;
  for (Index row = 0; row < table.rows; ++row) {
    if (allowed(row)) scores.push_back(score_of(table, row, query, unit_rows));
  }
  std::ranges::sort(scores, std::greater());
  return scores;
}

TEST_P(OpTest, TopKIsExact) {
  struct Case {
    std::size_t rows, cols, queries, k;
    bool unit_rows;
  };
  const ThreadLimit limit(2);
  for (const Case& c : {Case{1, 1, 1, 5, false}, Case{700, 21, 70, 1000, true},
                        Case{17'000, 10, 3, 20, false}, Case{2'000, 100, 9, 20, true},
                        // Too large for the cache, which has a layout of its own and a path for one query.
                        Case{263'000, 3, 1, 20, false}, Case{263'000, 3, 2, 20, false}}) {
    // Rows that are nearly alike, of very different lengths, defeat a first pass that has no true bound.
    Plain table = random_plain(c.rows, c.cols, 0.05);
    for (std::size_t i = 0; i < table.values.size(); ++i) {
      table.values[i] = static_cast<float>((table.values[i] + 1) * (i / c.cols % 3 == 0 ? 0.01 : 1));
    }
    const Plain queries = random_plain(c.queries, c.cols);
    const Jagged<Index> excluded = random_lists(c.queries, c.rows, 0, c.rows / 2);
    std::vector<std::uint8_t> allowed(c.rows, 1);
    for (std::size_t row = 1; row < c.rows; row += 5) allowed[row] = 0;

    Parameters parameters(backend());
    const auto index = backend().search->index(add_filled(parameters, table)->value, c.unit_rows);
    const Jagged<Scored> best =
        index->top_k(add_filled(parameters, queries)->value, c.k, {excluded, allowed});
    for (std::size_t query = 0; query < c.queries; ++query) {
      const auto passes = [&](Index row) {
        return allowed[row] != 0 && !std::ranges::binary_search(excluded[query], row);
      };
      const double* vector = &queries.values[query * c.cols];
      const std::vector<double> expected = all_scores(table, vector, c.unit_rows, passes);
      ASSERT_EQ(best[query].size(), std::min(c.k, expected.size()));
      std::set<Index> seen;
      for (std::size_t rank = 0; rank < best[query].size(); ++rank) {
        const auto [row, score] = best[query][rank];
        ASSERT_NEAR(score, expected[rank], 1e-5) << c.rows << " rows, rank " << rank;
        ASSERT_NEAR(score, score_of(table, row, vector, c.unit_rows), 1e-5) << c.rows << " rows, row " << row;
        ASSERT_TRUE(passes(row) && seen.insert(row).second);
      }
    }
  }
}

TEST_P(OpTest, RmsPropClipsAllGradientsTogetherAndMovesOnlyTheRowsInUse) {
  Parameters parameters(backend());
  const Parameter *table = parameters.add("table", 3, 2), *bias = parameters.add("bias", 1, 2);
  RmsProp rms_prop(parameters, {});
  Tape tape(backend());
  tape.start_training({0});
  const std::vector<Index> rows{1};
  fill_gradient(add(tape.lookup(table, rows), tape.use(bias)), 3);
  rms_prop.step(tape.backward(), 0.1f, 1);

  // Four slopes of 3 have norm 6, so each is clipped to a half.
  const float moved = -0.1f * 0.5f / std::sqrt(0.9f + 0.1f * 0.25f);
  EXPECT_FLOAT_EQ(bias->read()[1], moved);
  EXPECT_FLOAT_EQ(table->read().row(1)[0], moved);
  EXPECT_EQ(table->read().row(2)[0], 0);
  EXPECT_EQ(rms_prop.state().begin()->read().row(2)[0], 1);
}

TEST_P(OpTest, AdamFollowsItsDefinitionForEveryKindOfGradient) {
  Parameters parameters(backend());
  std::vector<Plain> expected{random_plain(600, 21), random_plain(21, 21), random_plain(50, 21)};
  const Parameter *keys = add_filled(parameters, expected[0]), *weight = add_filled(parameters, expected[1]);
  const Parameter* table = add_filled(parameters, expected[2]);
  std::vector<Plain> means, squares;
  for (const Plain& value : expected) means.push_back({value.rows, value.cols});
  squares = means;

  constexpr double kRate = 0.01, kL2 = 0.1;
  Adam adam(parameters, {.epsilon = 1e-3f, .l2 = kL2});
  Tape tape(backend());
  const ThreadLimit limit(2);
  for (Index step = 1; step <= 3; ++step) {
    const std::vector<Index> key_rows{599, 256, step}, table_rows{0, 10 + step, 49};
    tape.start_training({0});
    const Var queries = linear(add(tape.lookup(keys, key_rows), tape.lookup(table, table_rows)), {weight});
    fill_gradient(log_sum_exp(queries, tape.use(keys), {}, {}), 1);
    const auto gradients = tape.backward();
    for (const ParameterGradient& gradient : gradients) {
      const Plain slopes = summed(backend(), gradient);
      const std::size_t p = gradient.parameter->number;
      for (std::size_t i = 0; i < slopes.values.size(); ++i) {
        if (gradient.parameter == table && std::ranges::count(table_rows, i / 21) == 0) continue;
        double &value = expected[p].values[i], &mean = means[p].values[i], &square = squares[p].values[i];
        const double slope = slopes.values[i] + kL2 * value;
        mean = 0.9 * mean + 0.1 * slope;
        square = 0.999 * square + 0.001 * slope * slope;
        value -= kRate * mean / (1 - std::pow(0.9, step)) /
                 (std::sqrt(square / (1 - std::pow(0.999, step))) + 1e-3);
      }
    }
    adam.step(gradients, kRate, step);
  }
  for (const Parameter& parameter : parameters) {
    const HostMatrix values = parameter.read();
    for (std::size_t i = 0; i < parameter.value.size(); ++i) {
      ASSERT_NEAR(values[i], expected[parameter.number].values[i], 1e-5) << parameter.name << ' ' << i;
    }
  }
}

}  // namespace
}  // namespace onward
