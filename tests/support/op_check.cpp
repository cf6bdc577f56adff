#include "support/op_check.h"

#include <cmath>
#include <numeric>

#include "onward/backend/cpu/gemm.h"
#include "onward/base/parallel.h"

namespace onward {
namespace {

Random random_source{0};

double largest(const Plain& x) {
  double most = 0;
  for (const double value : x.values) most = std::max(most, std::abs(value));
  return most;
}

double inner(const Plain& a, const Plain& b) {
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
}

}  // namespace

Plain random_plain(std::size_t rows, std::size_t cols, double bound) {
  Plain x{rows, cols};
  for (double& value : x.values) value = static_cast<float>(random_source.uniform(-bound, bound));
  return x;
}

Jagged<Index> random_lists(std::size_t rows, std::size_t columns, std::size_t least, std::size_t most) {
  std::vector<Index> all(columns);
  std::iota(all.begin(), all.end(), 0);
  Jagged<Index> lists;
  for (std::size_t row = 0; row < rows; ++row) {
    random_source.shuffle(std::span(all));
    lists.add_row(std::span(all).first(std::min(columns, least + random_source.below(most - least + 1))));
    std::ranges::sort(lists[row]);
  }
  return lists;
}

const Parameter* add_filled(Parameters& parameters, const Plain& values) {
  const Parameter* parameter =
      parameters.add("input " + std::to_string(parameters.size()), values.rows, values.cols);
  parameter->edit([&](const HostMatrix& numbers) { std::ranges::copy(values.values, numbers.begin()); });
  return parameter;
}

void fill_gradient(Var y, float slope) {
  y.tape().backend().transfers->upload(y.gradient_term(), std::vector(y.value().size(), slope));
}

void set_weight(const Parameter& parameter, std::size_t place, float value) {
  parameter.edit([&](const HostMatrix& weights) { weights[place] = value; });
}

Plain summed(const Backend& backend, const ParameterGradient& parameter_gradient) {
  const auto& [parameter, gradient] = parameter_gradient;
  const OwnedMatrix sum = backend.matrix(parameter->value.rows, parameter->value.cols);
  if (gradient.dense) backend.elements->add(sum, gradient.dense, {});
  if (gradient.factored.weights != nullptr) backend.catalogue->expand({sum, true}, gradient.factored);
  if (gradient.row_values) backend.sparse->scatter({sum, true}, gradient.rows, {}, gradient.row_values);
  return {sum.rows, sum.cols, {std::from_range, backend.transfers->download(sum)}};
}

void OpTest::SetUp() {
  random_source = {0};
  const bool bf16 = GetParam().precision == "bf16";
  if (bf16 && GetParam().name == "cpu" && !cpu::features().bf16)
    GTEST_SKIP() << "this processor has no bf16 products to test";
  backend_ = &backend_for(GetParam(), Work::kTraining);
  ASSERT_EQ(backend_->precision, bf16 ? Precision::kBf16 : Precision::kFp32);
}

void OpTest::check(const std::vector<Plain>& inputs, const Op& op, const Reference& reference,
                   bool is_loss) const {
  const double tolerance = backend().precision == Precision::kBf16 ? 2e-2 : 2e-5;
  Parameters parameters(backend());
  Inputs handles;
  for (const Plain& input : inputs) handles.push_back(add_filled(parameters, input));
  const Plain expected = reference(inputs);
  const Plain weights = is_loss ? Plain{1, 1, {1.0}} : random_plain(expected.rows, expected.cols);

  // The slope of Σ weights × output along one random direction for each input.
  std::vector<Plain> directions;
  std::vector<double> slopes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    constexpr double kStep = 1e-6;
    directions.push_back(random_plain(inputs[i].rows, inputs[i].cols));
    const auto moved_by = [&](double step) {
      std::vector<Plain> moved = inputs;
      for (std::size_t j = 0; j < moved[i].values.size(); ++j)
        moved[i].values[j] += step * directions[i].values[j];
      return inner(reference(moved), weights);
    };
    slopes.push_back((moved_by(kStep) - moved_by(-kStep)) / (2 * kStep));
  }

  Tape tape(backend());
  for (const std::size_t threads : {1, 3}) {
    const ThreadLimit limit(threads);
    tape.start_training({0});
    // Twice, so that each kernel both starts a gradient and adds to one.
    for (int use = 0; use < 2; ++use) {
      const Var y = op(tape, handles);
      ASSERT_EQ(std::pair(y.rows(), y.cols()), std::pair(expected.rows, expected.cols));
      const std::span values = y.read();
      const double allowed = tolerance * largest(expected);
      for (std::size_t j = 0; j < expected.values.size(); ++j)
        ASSERT_NEAR(values[j], expected.values[j], allowed) << j;
      backend().transfers->upload(y.gradient_term(), std::vector<float>(std::from_range, weights.values));
    }
    const auto gradients = tape.backward();
    ASSERT_EQ(gradients.size(), inputs.size());
    for (const ParameterGradient& gradient : gradients) {
      const Plain sum = summed(backend(), gradient);
      const std::size_t i = gradient.parameter->number;
      EXPECT_NEAR(inner(sum, directions[i]), 2 * slopes[i], tolerance * (std::sqrt(inner(sum, sum)) + 0.1))
          << gradient.parameter->name << " on " << threads << " threads";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, OpTest, testing::Values(Device{"cpu", "fp32"}, Device{"cpu", "bf16"}),
                         [](const auto& instance) { return instance.param.precision; });
INSTANTIATE_TEST_SUITE_P(Cuda, OpTest, testing::Values(Device{"cuda", "fp32"}, Device{"cuda", "bf16"}),
                         [](const auto& instance) { return instance.param.precision; });

}  // namespace onward
