#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "onward/sessions/data/events.h"
#include "onward/sessions/queries/questions.h"
#include "onward/sessions/scoring/fade.h"
#include "onward/sessions/training/evaluate.h"
#include "onward/sessions/training/train.h"
#include "support/scratch_folder.h"

namespace onward::sessions {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

constexpr int kMidnight = 1'700'006'400, kSecondsADay = 86'400;

clicks::Log log_from(const std::string& text) {
  const ScratchFolder folder;
  clicks::LogOptions options;
  options.keep_columns = true;
  options.copies = "keep";
  return clicks::read_log({folder.write("log", text)}, options);
}

clicks::Log dated_log(const std::string& rows) { return log_from("session_id,item_id,time\n" + rows); }

// Each day has 60 sessions of four clicks. Ten articles come out a day, and are read for `life` days.
std::string news_rows(int first_day, int end_day, int life = 3, const char* site = "s") {
  std::string rows;
  for (int day = first_day; day < end_day; ++day) {
    Random random{static_cast<std::uint64_t>(day), static_cast<std::uint64_t>(*site)};
    for (int click = 0; click < 240; ++click) {
      const int born = life > 0 ? day - static_cast<int>(random.below(life)) : 0;
      rows += fmt::format("{}{}-{},a{}-{},{}\n", site, day, click / 4, born,
                          random.below(1 + random.below(life > 0 ? 10 : 100)),
                          kMidnight + day * kSecondsADay + click * 300);
    }
  }
  return rows;
}

// A log with a model's numbers for its items.
struct CountedLog {
  explicit CountedLog(clicks::Log given)
      : log(std::move(given)), numbers(log.items.size()), clicks(numbers.size()) {
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  Timeline timeline() const { return {log, numbers, learned, {}}; }
  Index operator[](std::string_view id) const { return log.items.find(id).value(); }

  clicks::Log log;
  std::vector<Index> numbers;
  std::vector<std::size_t> clicks;
  std::vector<bool> learned;
};

TEST(Counts, FadeAndTakeASessionOnce) {
  const CountedLog log(dated_log(fmt::format("1,a,{0}\n1,b,{0}\n1,a,{0}\n2,a,{1}\n2,c,{1}\n", kMidnight,
                                             kMidnight + 128 * kSecondsADay)));
  const Timeline timeline = log.timeline();
  const Counts none;
  const Counter counter(none, timeline, log.clicks);
  const Counts counts = counter.all();
  EXPECT_THAT(counts.trends[log["a"]].visits,
              ElementsAre(1.5, 1.0625, testing::FloatEq(1 + 0x1p-16), 1, 1, 1));
  EXPECT_EQ(counts.trends[log["a"]].returns, 0.5);
  EXPECT_FALSE(counter.before(1, log.numbers).trends.is_clicked(log["c"]));
}

TEST(Counts, KeepNoPairOfOneSessionAlone) {
  const CountedLog log(
      dated_log(fmt::format("1,a,{0}\n1,b,{0}\n1,a,{0}\n2,a,{1}\n2,b,{1}\n2,c,{1}\n2,b,{1}\n", kMidnight,
                            kMidnight + 128 * kSecondsADay)));
  const Timeline timeline = log.timeline();
  const Counts none;
  const Counter counter(none, timeline, log.clicks);
  const Counts counts = counter.all();
  EXPECT_THAT(counts.co_visits[log["a"]], ElementsAre(FieldsAre(log["b"], 1.5, 1.5)));
  EXPECT_THAT(counts.co_visits[log["b"]], ElementsAre(FieldsAre(log["a"], 1.5, 0.5)));
  EXPECT_TRUE(counts.co_visits[log["c"]].empty());
  EXPECT_TRUE(counter.before(1, log.numbers).co_visits[log["a"]].empty());
}

TEST(Counts, HowFastInterestFadesIsLearned) {
  const auto fast_share = [](int life) {
    const CountedLog log(dated_log(news_rows(0, 40, life)));
    const Timeline timeline = log.timeline();
    const Rates parts = Counter({}, timeline, log.clicks).all().trends.mixture();
    return parts[3] + parts[4] + parts[5];
  };
  EXPECT_GT(fast_share(3), 0.9);
  EXPECT_LT(fast_share(0), 0.2);
}

std::size_t learned_clicks(Ledger& ledger, const clicks::Log& log) {
  return std::ranges::count(ledger.enter(log), true);
}

TEST(Ledger, KnowsTheHoursThatItHasSeen) {
  Ledger ledger;
  EXPECT_EQ(learned_clicks(ledger, dated_log(news_rows(0, 4))), 0);
  EXPECT_EQ(learned_clicks(ledger, dated_log(news_rows(2, 5))), 2 * 240);
  // Another site's log of the same days is new, and so are days from before the first.
  EXPECT_EQ(learned_clicks(ledger, dated_log(news_rows(2, 5, 3, "t"))), 0);
  EXPECT_EQ(learned_clicks(ledger, dated_log(news_rows(-1, 5) + news_rows(2, 5, 3, "t"))), 8 * 240);
  EXPECT_EQ(ledger.dates()->first, (kMidnight - kSecondsADay) * table::kSecond);

  // A log that grows within an hour.
  const std::string day = news_rows(5, 6);
  const auto until = [&](const char* session) { return dated_log(day.substr(0, day.find(session))); };
  EXPECT_EQ(learned_clicks(ledger, until("s5-1,")), 0);
  EXPECT_EQ(learned_clicks(ledger, until("s5-2,")), 4);
  EXPECT_EQ(learned_clicks(ledger, dated_log(day)), 8);
}

TEST(Ledger, KnowsSessionsWithoutTimesByTheirOrder) {
  const auto lines = [](int first, int end) {
    std::string text;
    for (int i = first; i < end; ++i) text += fmt::format("i{} i{} i0\n", i, i * 7 % 50);
    return log_from(text);
  };
  Ledger ledger;
  EXPECT_EQ(learned_clicks(ledger, lines(100, 300)), 0);
  EXPECT_EQ(learned_clicks(ledger, lines(300, 320)), 0);
  EXPECT_EQ(learned_clicks(ledger, lines(200, 400)), 3 * 120);
  EXPECT_EQ(learned_clicks(ledger, lines(0, 450)), 3 * 300);
}

TEST(Replay, TakesEveryNewExampleAndAFreshSampleOfTheRest) {
  Jagged<Index> items;
  for (Index session = 0; session < 1000; ++session) items.add_row(std::vector<Index>(3, session));
  const clicks::Events sessions(items);
  // A late session lies among the learned ones.
  std::vector<bool> learned(3000);
  std::fill_n(learned.begin(), 3 * 981, true);
  learned[3 * 500 + 2] = false;
  const HoldOut split(sessions, {}, learned);
  EXPECT_EQ(split.learned, 2 * 980);
  EXPECT_EQ(split.first_held_out, 990);

  const Curriculum curriculum({.replay = 4}, sessions, split, true);
  const auto epoch = [&](std::size_t stage) {
    std::multiset<Index> taken;
    for (const Example& example : curriculum.examples(stage).values) taken.insert(example.session);
    return taken;
  };
  const std::multiset<Index> first = epoch(0);
  EXPECT_EQ(first.size(), 20 + 4 * 40);
  EXPECT_THAT((std::array{first.count(500), first.count(981), first.count(989), first.count(990)}),
              ElementsAre(2, 2, 2, 0));
  EXPECT_NE(first, epoch(1));
}

Model trained_on(const clicks::Log& log, const Json& changes = Json::object(), const Model* start = nullptr) {
  Json all{{"dim", 8}, {"epochs", 2}, {"batch", 64}};
  all.update(changes);
  Monitor silent;
  return train(start != nullptr ? continued_model(*start, log, all, {}) : new_model(log, "tuned", all, {}),
               log, "", silent)
      .model;
}

const Model& news_model() {
  static const Model model = trained_on(dated_log(news_rows(0, 40)));
  return model;
}

std::vector<Index> rows_of(std::span<const Scored> items) {
  std::vector<Index> rows(items.size());
  std::ranges::transform(items, rows.begin(), &Scored::row);
  return rows;
}

TEST(Scoring, OldArticlesLeaveTheLists) {
  const Model& model = news_model();
  const Recommender recommender(model);
  const auto is_recent = [&](const Scored& item) {
    return std::stoi(std::string(model.items.ids[item.row].substr(1))) >= 36;
  };
  for (const std::vector<std::string>& session :
       {std::vector<std::string>{}, {"a39-0"}, {"a20-0", "a20-1"}}) {
    const std::vector<Scored> top = recommender.recommend(session, {10, true}).items;
    EXPECT_GE(std::ranges::count_if(top, is_recent), 9);
  }
  // Scores are logarithms of chances, with a session or without.
  for (const std::vector<std::string>& session : {std::vector<std::string>{}, {"a39-0"}}) {
    double total = 0;
    for (const Scored& item : recommender.recommend(session, {1000}).items) total += std::exp(item.score);
    EXPECT_NEAR(std::log(total), 0, session.empty() ? 1e-4 : 1.5);
  }

  const clicks::Log next_day = dated_log(news_rows(40, 41));
  const auto recall = [&](const Model& of) {
    return evaluate(Recommender(of), renumber(next_day.sessions, next_day, of.items)).all.recall;
  };
  EXPECT_GT(recall(model), recall(trained_on(dated_log(news_rows(0, 40)), {{"scorer", false}})) + 0.03);
}

TEST(Scoring, ListsDoNotDependOnTheirLengthOrOnHowTheyAreAsked) {
  const Model& model = news_model();
  const Recommender recommender(model);
  const std::vector<std::string> session{"a38-1", "a39-0", "a3-0"};
  const std::vector<Scored> all = recommender.recommend(session, {1000}).items;
  ASSERT_EQ(all.size(), model.items.size());
  EXPECT_TRUE(std::ranges::is_sorted(all, std::greater(), &Scored::score));
  for (const std::size_t k : {1, 20, 48, 49, 100})
    EXPECT_EQ(rows_of(recommender.recommend(session, {k}).items), rows_of(std::span(all).first(k)));

  // The items at the very end are on no shortlist of the whole catalogue.
  std::vector<Question> questions{
      {session, 5, false, {.allow = std::vector<std::string>()}}, {session, 60, true}, {{}, 7}};
  for (std::size_t i = 0; i < 30; ++i) {
    questions[0].filter.allow->emplace_back(model.items.ids[all[all.size() - 1 - i].row]);
    for (const std::size_t other : {1, 2})
      questions[other].filter.block.emplace_back(model.items.ids[all[i].row]);
  }
  const std::vector<Answer> answers = recommend_together(recommender, questions);
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const Question& question = questions[i];
    const Query query{question.k, question.exclude_seen, recommender.filter(question.filter)};
    EXPECT_EQ(answers[i].recommendation.items.size(), question.k);
    EXPECT_EQ(rows_of(answers[i].recommendation.items),
              rows_of(recommender.recommend(question.ids, query).items));
  }
}

TEST(Scoring, ALogThatIsGivenAgainIsCountedOnce) {
  const Model later = trained_on(dated_log(news_rows(20, 42)), Json::object(), &news_model());
  const Model whole = trained_on(dated_log(news_rows(0, 42)), {{"epochs", 1}});
  EXPECT_EQ(later.items.clicks, whole.items.clicks);
  const Counts &ours = later.scoring.counts, &theirs = whole.scoring.counts;
  std::size_t compared = 0;
  for (Index item = 0; item < whole.items.size(); ++item) {
    EXPECT_THAT(ours.trends[item].visits,
                testing::Pointwise(testing::FloatNear(1e-3), theirs.trends[item].visits));
    for (const CoVisits::Neighbour& other : theirs.co_visits[item]) {
      const auto same = std::ranges::find(ours.co_visits[item], other.item, &CoVisits::Neighbour::item);
      if (same == ours.co_visits[item].end()) continue;  // Ties for the last places fall by rounding.
      EXPECT_NEAR(same->together, other.together, 0.2);
      ++compared;
    }
  }
  EXPECT_GT(compared, 5 * whole.items.size());

  const Model again = trained_on(dated_log(news_rows(30, 42)), Json::object(), &later);
  const std::vector<std::string> session{"a41-0"};
  const Recommender before(later), after(again);
  EXPECT_EQ(again.items.clicks, whole.items.clicks);
  EXPECT_EQ(rows_of(after.recommend(session, {5}).items), rows_of(before.recommend(session, {5}).items));
}

TEST(Scoring, AnItemThatNobodyClicksStopsBeingNew) {
  const CountedLog log(dated_log(news_rows(0, 10, 0)));
  const Timeline timeline = log.timeline();
  const Index first = log.numbers.size(), second = first + 1;
  Trends trends;
  trends.grow(first + 1);
  trends.add(timeline, 0, 60);
  EXPECT_EQ(trends.novelty(first), 1);
  trends.grow(second + 1);
  trends.add(timeline, 60, 600);
  EXPECT_LT(trends.novelty(first), 0.3);
  EXPECT_EQ(trends.novelty(second), 1);
  EXPECT_EQ(trends.novelty(second + 1), 1);
}

}  // namespace
}  // namespace onward::sessions
