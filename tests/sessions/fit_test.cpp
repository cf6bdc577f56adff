#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "onward/sessions/data/catalogue.h"
#include "onward/sessions/training/evaluate.h"
#include "onward/sessions/training/train.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward::sessions {
namespace {

using testing::ElementsAre;

// Sessions of five clicks that mostly walk along 40 items, and now and then go back to their first.
clicks::Log walks(bool keep_columns = false) {
  const ScratchFolder folder;
  std::string rows = "session_id,item_id,time,event_type\n";
  Random random{1};
  for (int session = 0; session < 800; ++session) {
    const std::size_t first = random.below(40);
    for (int click = 0; click < 5; ++click) {
      const std::size_t item = random.uniform() < 0.3 ? first : (first + click + random.below(3)) % 40;
      rows += fmt::format("s{},i{},{},{}\n", session, item, 1'700'000'000 + 100 * session + click,
                          click % 2 == 0 ? "view" : "cart");
    }
  }
  clicks::LogOptions options;
  options.keep_columns = keep_columns;
  return clicks::read_log({folder.write("log.csv", rows)}, options);
}

Settings small(const Dataset& dataset, const Json& changes = Json::object()) {
  return change_settings(make_settings("tuned", dataset.log(), {{"dim", 8}, {"epochs", 3}}), changes);
}

std::vector<float> weights_of(const Model& model) {
  std::vector<float> all;
  for (const Parameter& parameter : model.network.parameters())
    std::ranges::copy(parameter.read(), std::back_inserter(all));
  return all;
}

struct Recorder : Monitor {
  Next on_epoch(const EpochResult& result) override {
    heard.push_back(result);
    return result.epoch == stop_after ? Next::kStop : Next::kGoOn;
  }
  std::size_t stop_after = 1000;
  std::vector<EpochResult> heard;
};

TEST(Fit, ADatasetGivesWhatItsLogGivesWhateverCameBefore) {
  const Dataset dataset = prepare(walks());
  Monitor silent;
  const Trained other = fit(dataset, small(dataset, {{"seed", 2}, {"window", 2}}), silent);
  const Trained again = fit(dataset, small(dataset), silent);
  const clicks::Log log = walks();
  const Trained alone = train(new_model(log, "tuned", {{"dim", 8}, {"epochs", 3}}, {}), log, "", silent);
  EXPECT_EQ(weights_of(again.model), weights_of(alone.model));
  EXPECT_EQ(again.model.items.clicks, alone.model.items.clicks);
  EXPECT_NE(weights_of(again.model), weights_of(other.model));

  const Dataset with_columns = prepare(walks(true));
  ASSERT_FALSE(with_columns.split().newest_sessions.times.empty());
  EXPECT_NE(weights_of(fit(with_columns, small(dataset), silent).model), weights_of(again.model));
  const Settings items_alone = make_settings("paper", dataset.log(), {{"dim", 8}, {"epochs", 1}});
  EXPECT_EQ(weights_of(fit(with_columns, items_alone, silent).model),
            weights_of(fit(dataset, items_alone, silent).model));
}

TEST(Fit, SettingsAreCheckedHoweverTheyWereMade) {
  const Dataset dataset = prepare(walks());
  Monitor silent;
  EXPECT_THAT([&] { fit(dataset, {.batch = 0}, silent); }, Refuses("batch must be"));
  const auto start = std::make_shared<const Model>(new_model(dataset.log(), "tuned", {{"dim", 4}}, {}));
  EXPECT_THAT([&] { fit(dataset, small(dataset), silent, {.start = start}); }, Refuses("dim stays 4"));
}

TEST(Fit, EachEpochIsToldAndKept) {
  const Dataset dataset = prepare(walks());
  Recorder monitor;
  const Trained trained = fit(dataset, small(dataset), monitor);
  ASSERT_EQ(monitor.heard.size(), 4);
  ASSERT_EQ(trained.totals.epochs.size(), 3);
  const Json history = trained.summary()["history"];
  for (std::size_t i = 0; i < 3; ++i) {
    for (const EpochResult& result : {monitor.heard[i], trained.totals.epochs[i]}) {
      EXPECT_EQ(result.epoch, i + 1);
      EXPECT_EQ(result.loss, history[i]["loss"]);
      EXPECT_EQ(result.validation.at("mrr@20"), history[i]["validation"]["mrr@20"]);
      EXPECT_GT(result.seconds, 0);
    }
  }
  EXPECT_EQ(monitor.heard.back().epoch, 0);
  EXPECT_TRUE(monitor.heard.back().validation.empty());
}

TEST(Fit, AStoppedRunIsStillClosedAndCalibrated) {
  const Dataset dataset = prepare(walks());
  Recorder monitor;
  monitor.stop_after = 1;
  // With one epoch, the best is the last. Only keep_best calibrates it before it knows of the stop.
  const Trained stopped = fit(dataset, small(dataset, {{"keep_best", false}}), monitor);
  ASSERT_EQ(monitor.heard.size(), 2);
  EXPECT_EQ(monitor.heard.back().stage, "newest sessions");
  EXPECT_EQ(stopped.summary()["epochs"], 1);
  EXPECT_EQ(stopped.summary()["kept_epoch"], 1);

  const Trained best = fit(dataset, small(dataset, {{"keep_best", true}}), monitor);
  ASSERT_NE(best.totals.epochs[0].validation.at("repeat_shift"), 0);
  EXPECT_EQ(weights_of(stopped.model), weights_of(best.model));
}

TEST(Catalogue, KnownItemsKeepTheirNumbersAndAllAreDescribed) {
  const ScratchFolder folder;
  Monitor silent;
  const auto log = [&](const char* lines) { return clicks::read_log({folder.write("log", lines)}, {}); };
  const ItemTable table(folder.write("items", "item_id,title\nc,Cup\na,Axe\nz,Zip\n"), {});
  const Items first = make_catalogue({}, log("a b\nb a b\n"), nullptr, silent);
  const Items items = make_catalogue(first, log("c b\nc c\n"), &table, silent);
  EXPECT_EQ(items.ids.ids(), (Texts{{'a'}, {'b'}, {'c'}}));
  EXPECT_THAT(items.clicks, ElementsAre(2, 4, 3));
  EXPECT_THAT((std::array{items.title(0), items.title(1), items.title(2)}), ElementsAre("Axe", "", "Cup"));
}

// Each event's other columns follow from its item, so a column that is left behind shows.
clicks::Events with_columns(Jagged<Index> items) {
  clicks::Events events(std::move(items));
  for (const Index item : events.values) {
    events.times.push_back(1000 + item);
    events.types.push_back(2000 + item);
    events.users.push_back(3000 + item);
  }
  return events;
}

void expect_whole(SessionView session) {
  const auto items_plus = [&](Index offset) {
    std::vector<Index> column;
    for (const Index item : session.items()) column.push_back(item + offset);
    return testing::ElementsAreArray(column);
  };
  EXPECT_THAT(std::vector(session.times().begin(), session.times().end()), items_plus(1000));
  EXPECT_THAT(std::vector(session.types().begin(), session.types().end()), items_plus(2000));
  EXPECT_THAT(std::vector(session.users().begin(), session.users().end()), items_plus(3000));
}

TEST(SessionEvents, TheHoldOutAndTheCurriculumKeepEveryColumn) {
  Jagged<Index> items;
  for (Index session = 0; session < 40; ++session) {
    for (Index click = 0; click < 6; ++click) items.values.push_back(10 * session + click);
    items.end_row();
  }
  const clicks::Events sessions = with_columns(items);
  const HoldOut split(sessions);
  ASSERT_EQ(split.newest_sessions.size(), 2);
  expect_whole({split.newest_sessions, 1});

  const Curriculum curriculum({.window = 2}, sessions, split, false);
  clicks::Events events;
  const auto read = [&](Index length, bool reversed) {
    curriculum.read({3, length, 0}, reversed, events);
    expect_whole({events, 0});
    expect_whole(SessionView(events, 0).last(2).first(1));
    return events.values;
  };
  EXPECT_THAT(read(4, false), ElementsAre(32, 33, 34));
  EXPECT_THAT(read(4, true), ElementsAre(33, 32, 31));
  EXPECT_THAT(read(1, true), ElementsAre(35, 34));
}

TEST(SessionEvents, ARankerSeesEveryColumnOfTheKnownEvents) {
  std::vector<std::vector<Index>> asked;
  const Ranker ranker = [&](std::span<const SessionView> sessions, std::size_t /*k*/) {
    Jagged<Scored> rankings;
    for (const SessionView session : sessions) {
      expect_whole(session);
      asked.emplace_back(session.items().begin(), session.items().end());
      rankings.end_row();
    }
    return rankings;
  };
  evaluate(ranker, std::vector<std::size_t>(10, 1), with_columns({{1, 2}, {77, 3, 78, 4, 5}}));
  EXPECT_EQ(asked, (std::vector<std::vector<Index>>{{1}, {}, {3}, {3}, {3, 4}}));
}

TEST(SessionEvents, RenumberingChangesTheItemsAlone) {
  const clicks::Events sessions = with_columns({{0, 1}, {1}});
  const clicks::Events renumbered =
      renumber(sessions, Vocabulary(Texts{{'a'}, {'b'}}), Vocabulary(Texts{{'b'}, {'a'}}));
  EXPECT_THAT(renumbered.values, ElementsAre(1, 0, 0));
  EXPECT_EQ(renumbered.times, sessions.times);
  EXPECT_TRUE(SessionView(known_clicks(Jagged<Index>{{0, 1}}, 1), 0).times().empty());
}

}  // namespace
}  // namespace onward::sessions
