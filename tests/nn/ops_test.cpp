#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "onward/nn/regression.h"
#include "support/op_check.h"

namespace onward {
namespace {

using Plains = std::vector<Plain>;

// Rows and widths that reach whole vectors, every kind of tail, and more than one thread.
constexpr std::pair<std::size_t, std::size_t> kShapes[] = {{1, 1}, {3, 7}, {301, 53}, {130, 8}};

template <class Element>
Plain tabulate(std::size_t rows, std::size_t cols, const Element& element) {
  Plain y{rows, cols};
  for (std::size_t i = 0; i < rows * cols; ++i) y.values[i] = element(i / cols, i % cols);
  return y;
}

double dot(const Plain& a, std::size_t i, const Plain& b, std::size_t j) {
  double sum = 0;
  for (std::size_t k = 0; k < a.cols; ++k) sum += a(i, k) * b(j, k);
  return sum;
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

double log_total(const std::vector<double>& logits) {
  const double peak = *std::ranges::max_element(logits);
  double total = 0;
  for (const double logit : logits) total += std::exp(logit - peak);
  return peak + std::log(total);
}

std::vector<double> entries_of(const Plain& x, const Jagged<Index>& lists, std::size_t row) {
  return {x.values.data() + lists.offsets[row], x.values.data() + lists.offsets[row + 1]};
}

TEST_P(OpTest, LinearOfTwoInputs) {
  for (const auto& [rows, cols] : kShapes) {
    check(
        {random_plain(rows, cols), random_plain(rows, 5), random_plain(cols + 5, 19), random_plain(1, 19)},
        [](Tape& t, const Inputs& p) { return linear({t.use(p[0]), t.use(p[1])}, {p[2], p[3]}); },
        [](const Plains& x) {
          return tabulate(x[0].rows, 19, [&](std::size_t i, std::size_t j) {
            double sum = x[3](0, j);
            for (std::size_t k = 0; k < x[2].rows; ++k)
              sum += (k < x[0].cols ? x[0](i, k) : x[1](i, k - x[0].cols)) * x[2](k, j);
            return sum;
          });
        });
  }
}

TEST_P(OpTest, AddOfAMatrixAndOfARow) {
  for (const auto& [rows, cols] : kShapes) {
    check(
        {random_plain(rows, cols), random_plain(rows, cols), random_plain(1, cols)},
        [](Tape& t, const Inputs& p) { return add(add(t.use(p[0]), t.use(p[1])), t.use(p[2])); },
        [](const Plains& x) {
          return tabulate(x[0].rows, x[0].cols,
                          [&](auto i, auto j) { return x[0](i, j) + x[1](i, j) + x[2](0, j); });
        });
  }
}

Plain plain_lstm(const Plain& x, const Plain& context, const Plain& weight, const Jagged<Index>& sequences) {
  const std::size_t width = weight.cols / 4;
  Plain y{x.rows, width};
  for (std::size_t sequence = 0; sequence < sequences.size(); ++sequence) {
    std::vector<double> c(width);
    const std::size_t first = sequences.offsets[sequence];
    for (std::size_t row = first; row < sequences.offsets[sequence + 1]; ++row) {
      const auto gate = [&](std::size_t col) {
        double sum = context(sequence, col);
        for (std::size_t k = 0; k < x.cols; ++k) sum += x(row, k) * weight(k, col);
        for (std::size_t k = 0; k < width && row > first; ++k) sum += y(row - 1, k) * weight(x.cols + k, col);
        return sum;
      };
      for (std::size_t j = 0; j < width; ++j) {
        c[j] = logistic(gate(width + j) + 1) * c[j] + logistic(gate(j)) * std::tanh(gate(2 * width + j));
        y(row, j) = logistic(gate(3 * width + j)) * std::tanh(c[j]);
      }
    }
  }
  return y;
}

TEST_P(OpTest, LstmOfManyShortSequencesAndOfOneLong) {
  for (const auto& [count, longest, width] : {std::tuple{1, 1, 1}, {70, 5, 21}, {1, 200, 3}, {3, 3, 136}}) {
    const Jagged<Index> sequences = random_lists(count, longest, count == 1 ? longest : 1, longest);
    check(
        {random_plain(sequences.values.size(), 6), random_plain(count, 4 * width),
         random_plain(6 + width, 4 * width, 1.5 / std::sqrt(width + 24))},
        [&](Tape& t, const Inputs& p) { return lstm(t.use(p[0]), sequences, t.use(p[1]), t.use(p[2])); },
        [&](const Plains& x) { return plain_lstm(x[0], x[1], x[2], sequences); });
  }
}

TEST_P(OpTest, ReluAwayFromItsKink) {
  Plain input = random_plain(301, 53);
  for (double& x : input.values) x = x > 0 ? 0.5 : -0.5;
  check(
      {input}, [](Tape& t, const Inputs& p) { return relu(t.use(p[0])); },
      [](const Plains& x) {
        return tabulate(301, 53, [&](auto i, auto j) { return std::max(x[0](i, j), 0.0); });
      });
}

TEST_P(OpTest, SigmoidAlsoWhenSaturated) {
  for (const double bound : {3.0, 500.0}) {
    check(
        {random_plain(301, 53, bound)}, [](Tape& t, const Inputs& p) { return sigmoid(t.use(p[0])); },
        [](const Plains& x) {
          return tabulate(301, 53, [&](auto i, auto j) { return logistic(x[0](i, j)); });
        });
  }
}

TEST_P(OpTest, Normalise) {
  for (const auto& [rows, cols] : kShapes) {
    check(
        {random_plain(rows, cols)}, [](Tape& t, const Inputs& p) { return normalise(t.use(p[0]), 2); },
        [](const Plains& x) {
          return tabulate(x[0].rows, x[0].cols,
                          [&](auto i, auto j) { return 2 * x[0](i, j) / std::sqrt(dot(x[0], i, x[0], i)); });
        });
  }
}

TEST_P(OpTest, GatherWithWeightsAndAsAMean) {
  for (const auto& [rows, cols] : kShapes) {
    const Jagged<Index> lists = random_lists(200, rows, 0, 4);
    check(
        {random_plain(rows, cols), random_plain(lists.values.size(), 1)},
        [&](Tape& t, const Inputs& p) {
          return add(gather(t.use(p[0]), lists, t.use(p[1])), gather(t.use(p[0]), lists));
        },
        [&](const Plains& x) {
          return tabulate(200, x[0].cols, [&](auto i, auto j) {
            double sum = 0;
            for (auto e = lists.offsets[i]; e < lists.offsets[i + 1]; ++e) {
              sum += (x[1](e) + 1.0 / lists[i].size()) * x[0](lists.values[e], j);
            }
            return sum;
          });
        });
  }
}

TEST_P(OpTest, GatherSum) {
  const std::vector<Index> a = random_lists(300, 300, 1, 1).values, b = random_lists(300, 4, 1, 1).values;
  check(
      {random_plain(300, 53), random_plain(4, 53)},
      [&](Tape& t, const Inputs& p) {
        return gather_sum({{sigmoid(t.use(p[0])), a}, {{}, a}, {t.use(p[1]), b}});
      },
      [&](const Plains& x) {
        return tabulate(300, 53, [&](auto i, auto j) { return logistic(x[0](a[i], j)) + x[1](b[i], j); });
      });
}

TEST_P(OpTest, Dots) {
  for (const auto& [rows, cols] : kShapes) {
    const Jagged<Index> lists = random_lists(200, rows, 0, 4);
    check(
        {random_plain(200, cols), random_plain(rows, cols)},
        [&](Tape& t, const Inputs& p) { return dots(t.use(p[0]), t.use(p[1]), lists); },
        [&](const Plains& x) {
          Plain y{lists.values.size(), 1, {}};
          for (std::size_t i = 0; i < lists.size(); ++i) {
            for (const Index j : lists[i]) y.values.push_back(dot(x[0], i, x[1], j));
          }
          return y;
        });
  }
}

TEST_P(OpTest, Softmax) {
  const Jagged<Index> lists = random_lists(400, 9, 0, 5);
  check(
      {random_plain(lists.values.size(), 1, 4)},
      [&](Tape& t, const Inputs& p) { return softmax(t.use(p[0]), lists); },
      [&](const Plains& x) {
        Plain y{x[0].rows, 1, {}};
        for (std::size_t i = 0; i < lists.size(); ++i) {
          const std::vector<double> logits = entries_of(x[0], lists, i);
          for (const double logit : logits) y.values.push_back(std::exp(logit - log_total(logits)));
        }
        return y;
      });
}

TEST_P(OpTest, GruCell) {
  for (const auto& [rows, cols] : kShapes) {
    check(
        {random_plain(rows, 3 * cols, 2), random_plain(rows, 3 * cols, 2), random_plain(rows, cols)},
        [](Tape& t, const Inputs& p) { return gru_cell(t.use(p[0]), t.use(p[1]), t.use(p[2])); },
        [](const Plains& x) {
          const std::size_t d = x[2].cols;
          return tabulate(x[2].rows, d, [&](auto i, auto j) {
            const double r = logistic(x[0](i, j) + x[1](i, j)), z = logistic(x[0](i, d + j) + x[1](i, d + j));
            return (1 - z) * std::tanh(x[0](i, 2 * d + j) + r * x[1](i, 2 * d + j)) + z * x[2](i, j);
          });
        });
  }
}

TEST_P(OpTest, LogSumExpAlsoFarFromZero) {
  constexpr std::size_t kQueries = 135, kKeys = 1077;
  const Jagged<Index> excluded = random_lists(kQueries, kKeys, 0, 40);
  for (const float shift : {0.0f, 120.0f, -120.0f}) {
    std::vector<float> bias;
    for (const double value : random_plain(kKeys, 1).values)
      bias.push_back(static_cast<float>(value) + shift);
    check(
        {random_plain(kQueries, 7), random_plain(kKeys, 7)},
        [&](Tape& t, const Inputs& p) {
          return log_sum_exp(t.use(p[0]), t.use(p[1]), t.constant(bias), excluded);
        },
        [&](const Plains& x) {
          return tabulate(kQueries, 1, [&](auto i, auto) {
            std::vector<double> logits(kKeys);
            for (std::size_t j = 0; j < kKeys; ++j) logits[j] = dot(x[0], i, x[1], j) + bias[j];
            for (const Index j : excluded[i]) logits[j] = -1e9;
            return log_total(logits);
          });
        });
  }
}

TEST_P(OpTest, CrossEntropyWithARest) {
  const Jagged<Index> lists = random_lists(400, 9, 1, 5);
  std::vector<Index> chosen;
  for (std::size_t i = 0; i < lists.size(); ++i) chosen.push_back(i % lists[i].size());
  check(
      {random_plain(lists.values.size(), 1, 100), random_plain(400, 1, 100)},
      [&](Tape& t, const Inputs& p) { return cross_entropy(t.use(p[0]), lists, chosen, 0.25f, t.use(p[1])); },
      [&](const Plains& x) {
        double loss = 0;
        for (std::size_t i = 0; i < lists.size(); ++i) {
          std::vector<double> logits = entries_of(x[0], lists, i);
          logits.push_back(x[1](i));
          loss += log_total(logits) - logits[chosen[i]];
        }
        return Plain{1, 1, {0.25 * loss}};
      },
      true);
}

TEST_P(OpTest, Logarithm) {
  Plain positive = random_plain(70, 3);
  for (double& value : positive.values) value = static_cast<float>(value + 1.5);
  check(
      {positive}, [](Tape& t, const Inputs& p) { return logarithm(t.use(p[0])); },
      [](const Plains& x) {
        Plain y = x[0];
        for (double& value : y.values) value = std::log(value);
        return y;
      });
}

TEST_P(OpTest, QuantileLoss) {
  const Plain drawn = random_plain(40, 1);
  const std::vector<float> targets(drawn.values.begin(), drawn.values.end()), levels{0.125f, 0.5f, 0.875f};
  check(
      {random_plain(40, 3)},
      [&](Tape& t, const Inputs& p) { return quantile_loss(t.use(p[0]), targets, levels, 0.25f); },
      [&](const Plains& x) {
        double loss = 0;
        for (std::size_t i = 0; i < x[0].values.size(); ++i) {
          const double error = targets[i / 3] - x[0].values[i], level = levels[i % 3];
          loss += std::max(level * error, (level - 1) * error);
        }
        return Plain{1, 1, {0.25 * loss}};
      },
      true);
}

TEST_P(OpTest, DropoutKeepsTheMeanAndMasksTheGradientAlike) {
  Parameters parameters(backend());
  const Parameter* ones = parameters.add("ones", 1001, 53);
  ones->fill(1);
  Tape tape(backend());
  tape.start_training({7});
  const Var y = dropout(tape.use(ones), 0.25f), again = dropout(tape.use(ones), 0.25f);
  fill_gradient(y, 1);

  const std::span values = y.read();
  const double dropped = std::ranges::count(values, 0.0f);
  EXPECT_NEAR(dropped / values.size(), 0.25, 0.01);
  EXPECT_EQ(std::ranges::count(values, 1 / 0.75f) + dropped, values.size());
  EXPECT_FALSE(std::ranges::equal(values, again.read()));
  EXPECT_TRUE(std::ranges::equal(values, summed(backend(), tape.backward()[0]).values));
  EXPECT_TRUE(dropout(Tape::for_queries(backend()).use(ones), 0.25f).value() == ones->value);
}

TEST_P(OpTest, AWrongShapeIsNamed) {
  Parameters parameters(backend());
  Tape& tape = Tape::for_queries(backend());
  const Var a = tape.use(parameters.add("a", 2, 3)), b = tape.use(parameters.add("b", 2, 4));
  EXPECT_THAT([&] { add(a, b); }, testing::ThrowsMessage<std::logic_error>(
                                      testing::StrEq("add needs a 2 x 3 matrix, not 2 x 4")));
}

}  // namespace
}  // namespace onward
