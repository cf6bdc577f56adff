#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/error.h"
#include "onward/sessions/queries/questions.h"
#include "onward/sessions/training/curriculum.h"
#include "onward/sessions/training/evaluate.h"
#include "onward/sessions/training/negatives.h"
#include "support/op_check.h"

namespace onward::sessions {
namespace {

using testing::ElementsAre;

TEST(SessionBatch, HasBinaryEdgesAndKeepsSessionsApart) {
  BatchBuilder builder;
  builder.start();
  builder.add({}, std::vector<Index>{7, 8, 7, 8, 8, 9});
  builder.add({.window = 2}, std::vector<Index>{1, 9, 7});
  const Batch& batch = builder.batch();
  EXPECT_THAT(batch.items, ElementsAre(7, 8, 9));
  EXPECT_THAT(batch.node_slots, ElementsAre(0, 1, 2, 2, 0));
  EXPECT_EQ(batch.successors, (Jagged<Index>{{1}, {0, 1, 2}, {}, {4}, {}}));
  EXPECT_EQ(batch.predecessors, (Jagged<Index>{{1}, {0, 1}, {1}, {}, {3}}));
  EXPECT_THAT(batch.last_nodes, ElementsAre(2, 4));
}

TEST(NegativeSampler, CorrectionsMakeEveryItemCountOnceOnAverage) {
  std::vector<std::size_t> clicks(60);
  for (std::size_t item = 0; item < clicks.size(); ++item) clicks[item] = 10'000 / (item * item + 1);
  const NegativeSampler sampler(clicks, 16);
  std::vector<double> weights(clicks.size());
  Random random{1};
  constexpr int kDraws = 20'000;
  for (int draw = 0; draw < kDraws; ++draw) {
    const std::vector<Index> items = sampler.draw(random);
    ASSERT_EQ(items.size(), 16);
    for (std::size_t i = 0; i < items.size(); ++i)
      weights[items[i]] += std::exp(sampler.corrections()[i]) / kDraws;
  }
  EXPECT_THAT(weights, testing::Each(testing::DoubleNear(1, 0.15)));
  EXPECT_EQ(NegativeSampler(clicks, 100).corrections(), std::vector<float>(60, 0));
}

TEST(Examples, TheNewestWholeSessionsAreHeldOutButNoBot) {
  Jagged<Index> sessions;
  for (Index i = 0; i < 1000; ++i) sessions.add_row(std::vector<Index>(4, i));
  sessions.add_row(std::vector<Index>(3001, 0));
  const HoldOut split(sessions);
  EXPECT_EQ(split.newest_sessions.size(), 100);
  EXPECT_EQ(split.first_held_out, 900);
  EXPECT_EQ(split.newest, 300);
  EXPECT_EQ(split.older, 5700);
}

TEST(ItemText, IsFoundInAnyLetterCase) {
  Items items;
  for (const auto& [id, title, category, clicks] : {std::tuple{"a1", "Große Tasse", "Küche", 1},
                                                    {"a2", "Tasse", "KÜCHE", 3},
                                                    {"tasse", "Zelt", "\xff", 0},
                                                    {"a3", "Teller", "\xfe", 2}}) {
    items.ids.add(id);
    items.titles.add_row(std::string_view(title));
    items.categories.add_row(std::string_view(category));
    items.clicks.push_back(clicks);
  }
  EXPECT_THAT(ItemFilter(items, {.block = {"a2"}, .categories = {"küche", "\xfe", "kÜche"}}).flags(),
              ElementsAre(1, 0, 0, 1));

  const auto found = [&, search = ItemSearch(items)](const std::string& text, std::size_t k) {
    const Json answer = search.find(text, k);
    std::vector<std::string> ids;
    for (const Json& item : answer["items"]) ids.push_back(item["id"]);
    return ids;
  };
  EXPECT_THAT(found("tasse", 9), ElementsAre("tasse", "a2", "a1"));
  EXPECT_THAT(found("KÜCHE  groß", 9), ElementsAre("a1"));
  EXPECT_THAT(found(" ", 2), ElementsAre("a2", "a3"));
  EXPECT_THAT(found("tasse teller", 9), ElementsAre());
}

// Ranks items 0, 1, 2... whatever the session, with the given step between scores.
Ranker fixed_order(float step) {
  return [=](std::span<const SessionView> sessions, std::size_t k) {
    Jagged<Scored> rankings;
    for (std::size_t i = 0; i < sessions.size(); ++i) {
      for (Index item = 0; item < k; ++item) rankings.values.push_back({item, -step * item});
      rankings.end_row();
    }
    return rankings;
  };
}

TEST(Evaluate, CountsRanksRepeatsAndUnknownTargets) {
  // The targets rank 1st, 3rd (a repeat), 20th, 21st, unknown, and 2nd after an unknown click.
  const Figures figures = evaluate(fixed_order(1), std::vector<std::size_t>(40, 5),
                                   Jagged<Index>{{2, 0, 2}, {5}, {0, 19, 20, 77}, {78, 1}});
  EXPECT_EQ(figures.all.examples, 6);
  const auto band = [](std::size_t from, std::size_t to, std::size_t examples, double recall) {
    return testing::FieldsAre(from, to,
                              testing::AllOf(testing::Field(&Accuracy::examples, examples),
                                             testing::Field(&Accuracy::recall, recall)));
  };
  EXPECT_THAT(figures.by_length, ElementsAre(band(1, 1, 3, 1), band(2, 3, 3, 1.0 / 3)));
  EXPECT_THAT(figures.by_popularity, ElementsAre(band(0, 0, 1, 0), band(4, 7, 5, 0.8)));
  EXPECT_DOUBLE_EQ(figures.all.recall, 4.0 / 6);
  EXPECT_DOUBLE_EQ(figures.all.mrr, (1 + 1.0 / 3 + 1.0 / 20 + 1.0 / 2) / 6);
  EXPECT_DOUBLE_EQ(figures.all.ndcg, (1 + 0.5 + 1 / std::log2(21) + 1 / std::log2(3)) / 6);
  // The sessions' hits differ from what the mean predicts by 2/3, -1 and 1/3.
  EXPECT_NEAR(figures.all.recall_margin, 1.96 * std::sqrt(14.0 / 9 * 3 / 2) / 6, 1e-12);
  EXPECT_DOUBLE_EQ(figures.repeats.mrr, 1.0 / 3);
  EXPECT_EQ(figures.new_items.examples, 5);
  EXPECT_EQ(figures.coverage, 0.5);
  EXPECT_EQ(figures.unknown_targets, 1);
  EXPECT_EQ(figures.fallbacks, 1);
}

TEST(Evaluate, TiesCountAgainstTheRanker) {
  EXPECT_EQ(evaluate(fixed_order(0), std::vector<std::size_t>(40), Jagged<Index>{{1, 0, 2}}).all.recall, 0);
}

class SrGnnTest : public testing::TestWithParam<const char*> {
 protected:
  SrGnnTest() { network.initialise(); }

  double loss(std::span<const Index> negatives) {
    builder.start(negatives);
    for (const std::vector<Index>& session :
         {std::vector<Index>{3, 4}, {1, 2, 1, 1, 5, 2}, {0, 6, 7, 6, 8}}) {
      builder.add(settings, std::span(session).first(session.size() - 1), session.back());
    }
    tape.start_training({3});
    return network.loss(tape, builder.batch(), std::vector<float>(negatives.size())).read()[0];
  }

  const Settings settings = make_settings(GetParam(), 1000, {{"dim", 6}, {"steps", 2}});
  const Backend& backend = backend_for({.precision = "fp32"}, Work::kTraining);
  SrGnn network{settings, 10, backend};
  Tape tape{backend};
  BatchBuilder builder;
};

TEST_P(SrGnnTest, SamplingEveryItemIsTheFullSoftmax) {
  EXPECT_NEAR(loss(std::vector<Index>{9, 3, 0, 1, 2, 4, 8, 7, 6, 5}), loss({}), 1e-5);
}

TEST_P(SrGnnTest, GradientsMatchFiniteDifferences) {
  for (const std::vector<Index>& negatives : {std::vector<Index>{}, {9, 2, 4}}) {
    loss(negatives);
    std::vector<Plain> gradients(network.parameters().size(), Plain{0, 0});
    for (const ParameterGradient& gradient : tape.backward())
      gradients[gradient.parameter->number] = summed(backend, gradient);
    for (const Parameter& parameter : network.parameters()) {
      const std::vector<double>& slopes = gradients[parameter.number].values;
      if (parameter.name == "events") continue;  // These sessions are plain lists.
      ASSERT_EQ(slopes.size(), parameter.value.size()) << parameter.name;
      const std::size_t steepest =
          std::ranges::max_element(slopes, {}, [](double x) { return std::abs(x); }) - slopes.begin();
      const float value = parameter.read()[steepest], step = 2e-3f;
      const auto loss_at = [&](float moved) {
        set_weight(parameter, steepest, moved);
        return loss(negatives);
      };
      const double slope = (loss_at(value + step) - loss_at(value - step)) / (2 * step);
      loss_at(value);
      EXPECT_NEAR(slopes[steepest], slope, 5e-4 + 5e-3 * std::abs(slope)) << parameter.name;
    }
  }
}

TEST_P(SrGnnTest, EveryUseOfTheItemsHasTheEncodersVectors) {
  const ItemEncoder& encoder = network.item_encoder();
  const std::vector<Index> items{7, 2};
  const Var queries = encoder.encode(tape, items);
  const std::span some = queries.read(), all = encoder.encode_all(tape).read();
  const Jagged<Scored> found = encoder.index(false)->top_k(queries.value(), 10, {});
  for (std::size_t i = 0; i < items.size(); ++i) {
    EXPECT_TRUE(std::ranges::equal(some.subspan(6 * i, 6), all.subspan(6 * items[i], 6)));
    ASSERT_EQ(found[i].size(), 10);
    for (const auto& [item, score] : found[i])
      EXPECT_NEAR(score, std::inner_product(&some[6 * i], &some[6 * i] + 6, &all[6 * item], 0.0), 1e-5);
  }
}

// Multiplied out, it would be as large as the table, and be written and read again in every step.
TEST_P(SrGnnTest, TheFullSoftmaxLeavesAPlainTablesGradientAsFactors) {
  loss({});
  const auto gradients = tape.backward();
  const auto table = std::ranges::find_if(
      gradients, [&](const auto& gradient) { return network.item_encoder().owns(*gradient.parameter); });
  ASSERT_NE(table, gradients.end());
  EXPECT_EQ(static_cast<bool>(table->gradient.dense), settings.cosine_scale > 0);
}

TEST_P(SrGnnTest, QuestionsAskedTogetherGetTheirOwnAnswers) {
  Model model{{}, {network.settings(), 300, network.parameters().backend()}};
  model.network.initialise();
  for (std::size_t item = 0; item < 300; ++item) {
    model.items.ids.add(std::to_string(item));
    model.items.clicks.push_back(300 - item);
    model.items.categories.add_row(std::string_view(item % 2 == 0 ? "even" : "odd"));
  }
  Random random{1};
  const auto some_ids = [&](std::size_t most) {
    std::vector<std::string> ids(random.below(most + 1));
    for (std::string& id : ids) id = std::to_string(random.below(330));
    return ids;
  };
  std::vector<Question> questions;
  for (std::size_t i = 0; i < 120; ++i) {
    Question& question = questions.emplace_back(
        Question{some_ids(6), 1 + random.below(150), i % 2 == 0, {.block = some_ids(60)}});
    if (i % 5 == 0) question.filter.allow = some_ids(40);
    if (i % 7 == 0) question.filter.categories = {"odd", "square"};
  }
  questions.push_back({.ids = {"1"}, .filter = {.categories = {"prime"}}});

  const Recommender recommender(model);
  const std::vector<Answer> answers = recommend_together(recommender, questions);
  EXPECT_THROW(std::rethrow_exception(answers.back().error), InputError);
  for (std::size_t i = 0; i + 1 < questions.size(); ++i) {
    const Question& question = questions[i];
    const Recommendation alone = recommender.recommend(
        question.ids, {question.k, question.exclude_seen, {model.items, question.filter}});
    const Recommendation& together = answers[i].recommendation;
    EXPECT_EQ(together.unknown, alone.unknown);
    EXPECT_EQ(together.unmatched.ids, alone.unmatched.ids);
    EXPECT_EQ(together.unmatched.categories, alone.unmatched.categories);
    EXPECT_EQ(together.fallback, alone.fallback);
    ASSERT_EQ(together.items.size(), alone.items.size());
    for (std::size_t rank = 0; rank < alone.items.size(); ++rank)
      EXPECT_NEAR(together.items[rank].score, alone.items[rank].score, 1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(Recipes, SrGnnTest, testing::Values("paper", "tuned"));

}  // namespace
}  // namespace onward::sessions
