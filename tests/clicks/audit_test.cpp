// Logs that are well formed, and would give a wrong model if they were taken as they stand.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "clicks/log_fixture.h"
#include "onward/base/random.h"
#include "onward/clicks/split.h"

namespace onward::clicks {
namespace {

using testing::ElementsAre;

constexpr std::int64_t kStart = 1'710'028'800, kMinute = 60, kDay = 86'400;  // A midnight.

struct Event {
  std::string session, item;
  std::int64_t time;
  std::string more{};
};
using Rows = std::vector<Event>;

// Sessions of up to six clicks on few items, so that many repeat one. The clock ticks every so many seconds.
Rows shop(std::int64_t tick = 1, int sessions = 300) {
  Random random{7};
  Rows rows;
  for (int session = 0; session < sessions; ++session) {
    std::int64_t time = kStart + 4000 * session;
    for (std::size_t left = 1 + random.below(6); left > 0; --left) {
      time += 1 + random.below(40);
      rows.push_back({fmt::format("s{}", session), fmt::format("p{}", random.below(8)), time / tick * tick});
    }
  }
  return rows;
}

std::string csv(std::span<const Event> rows, std::string_view more_columns = "") {
  std::string text = fmt::format("session_id,item_id,time{}\n", more_columns);
  for (const Event& row : rows)
    text += fmt::format("{},{},{}{}\n", row.session, row.item, row.time, row.more);
  return text;
}

Rows operator+(Rows first, const Rows& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Rows reversed(const Rows& rows) { return {rows.rbegin(), rows.rend()}; }

Rows between(const Rows& rows, int first_day, int end_day) {
  Rows kept;
  std::ranges::copy_if(rows, std::back_inserter(kept), [&](const Event& row) {
    return row.time >= kStart + first_day * kDay && row.time < kStart + end_day * kDay;
  });
  return kept;
}

class AuditTest : public LogTest {};

TEST_F(AuditTest, CopiesCountOnceAndRealRepeatsStayUnderAnyClock) {
  for (const std::int64_t tick : {std::int64_t{1}, kMinute, kDay}) {
    const Rows rows = shop(tick);
    const Strings clean = read(csv(rows));
    EXPECT_EQ(log_.click_count(), rows.size()) << tick;

    Rows joined;
    for (const Event& row : rows) joined.insert(joined.end(), 2, row);
    for (const Rows& copied : {rows + rows, rows + rows + rows, joined}) {
      EXPECT_EQ(read(csv(copied)), clean) << tick;
      EXPECT_EQ(log_.reading.copies, copied.size() - rows.size());
    }
    // Under a coarse clock, a real repeat right beside the overlap cannot be told from a copy.
    read_files({csv(between(rows, 0, 9)), csv(between(rows, 7, 99))});
    EXPECT_LE(rows.size() - log_.click_count(), tick == kDay ? rows.size() / 100 : 0) << tick;
  }
}

TEST_F(AuditTest, ARowThatDiffersInAnyColumnIsNoCopy) {
  const std::string log = "session,item,time,size\ns,a,1,S\ns,a,1,M\ns,a,1,S\ns,b,2,S\n";
  EXPECT_THAT(read_files({log, "size,time,item,session\nS,2,b,s\n"}), ElementsAre("s: a a b"));
  options_.copies = "keep";
  EXPECT_THAT(read(log), ElementsAre("s: a a a b"));
  options_.copies = "drop";
  EXPECT_THAT(read(log), ElementsAre("s: a b"));
}

TEST_F(AuditTest, ExportsThatDifferOnlyInARowNumberAreDoubted) {
  Rows rows = shop() + shop();
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].more = fmt::format(",{}", i);
  EXPECT_THAT([&] { read(csv(rows, ",row")); }, Refuses("--copies drop"));
  options_.copies = "drop";
  EXPECT_EQ(read(csv(rows, ",row")), read(csv(shop())));
}

TEST_F(AuditTest, TiesFollowTheDirectionOfTheFile) {
  const Rows rows = shop(kMinute);
  const Strings clean = read(csv(rows));
  const Rows backwards = reversed(rows);
  EXPECT_EQ(read(csv(backwards)), clean);
  EXPECT_EQ(read_files({csv(std::span(backwards).first(501)), csv(std::span(backwards).subspan(501))}),
            clean);
  EXPECT_EQ(read_files({csv(between(rows, 0, 5)), csv(reversed(between(rows, 5, 99)))}), clean);

  Rows by_session = backwards, newest_sessions_first = rows;
  std::ranges::stable_sort(by_session, {}, &Event::session);
  EXPECT_EQ(read(csv(by_session)), clean);
  std::ranges::stable_sort(newest_sessions_first, std::greater(),
                           [](const Event& row) { return std::stoi(row.session.substr(1)); });
  EXPECT_EQ(read(csv(newest_sessions_first)), clean);
}

TEST_F(AuditTest, ADirectionThatTheClockCannotShowIsAskedFor) {
  std::string log = "session,item,date\n";
  for (int day = 9; day > 0; --day) log += fmt::format("{0},b,2024-03-0{0}\n{0},a,2024-03-0{0}\n", day);
  EXPECT_THAT([&] { read(log); }, Refuses("--row-order"));
  options_.row_order = "newest-first";
  EXPECT_EQ(read(log)[0], "1: a b");
  options_.row_order = "oldest-first";
  EXPECT_EQ(read(log)[0], "1: b a");
}

TEST_F(AuditTest, SessionNumbersThatRestartForEachUserStayApart) {
  for (const int users : {2, 100}) {
    Rows rows = shop();
    for (Event& row : rows) {
      const int session = std::stoi(row.session.substr(1));
      row = {std::to_string(session / users), row.item, row.time, fmt::format(",{}", session % users)};
    }
    EXPECT_THAT(read(csv(rows, ",user_id")).back(),
                testing::StartsWith(fmt::format("{}#{}:", users - 1, 299 / users)));
    EXPECT_EQ(log_.session_count(), 300);
    EXPECT_EQ(log_.click_count(), rows.size());
  }
}

TEST_F(AuditTest, NumbersThatRestartWithNoKnownUserAreDoubted) {
  Rows daily = shop(), by_tenant = shop();
  for (Event& row : daily) row.session = std::to_string(std::stoi(row.session.substr(1)) % 22);
  EXPECT_THAT([&] { read(csv(daily)); }, Refuses("restart for each user, day or file"));
  for (Event& row : by_tenant) {
    const int session = std::stoi(row.session.substr(1));
    row = {std::to_string(session / 100), row.item, row.time, fmt::format(",t{}", session % 100)};
  }
  EXPECT_THAT([&] { read(csv(by_tenant, ",tenant")); }, Refuses("--user"));
  options_.session = "session_id";
  EXPECT_EQ(read(csv(daily)).size(), 22);
}

TEST_F(AuditTest, ExportsWithMoreAndFewerDecimalsAreDoubted) {
  Rows finer = shop();
  for (Event& row : finer) row.time = 1000 * row.time + 250;
  EXPECT_THAT([&] { read(csv(shop() + finer)); }, Refuses("--copies drop"));
  options_.copies = "drop";
  EXPECT_EQ(read(csv(shop() + finer)), read(csv(shop())));
}

TEST_F(AuditTest, AGuestWhoLogsInStaysInOneSession) {
  for (const char* guest : {"", "NULL", "guest", "0", "cookie-17"}) {
    EXPECT_THAT(read(fmt::format("session,user,item,time\ns,{0},a,1\ns,{0},b,2\ns,ann,c,3\ns,{0},d,4\ns,ann,"
                                 "e,5\ns,cookie-18,f,6\n",
                                 guest)),
                ElementsAre("s: a b c d e f"));
  }
  EXPECT_THAT(read("session,uid,item,time\ns,e1,a,1\ns,e2,b,2\ns,e3,c,3\ns,e4,d,9000\n"),
              ElementsAre("s: a b c d"));
}

TEST_F(AuditTest, APlaceholderIsNoItem) {
  const std::string log = "session,item\n1,0\n1,undefined\n1,-1\n1,NULL\n1,(not set)\n1,NA\n";
  EXPECT_THAT(read(log), ElementsAre("1: 0 -1"));
  EXPECT_EQ(log_.reading.rows_without_item, 4);
  EXPECT_THAT(read("a undefined b\n"), ElementsAre("1: a b"));
  EXPECT_THAT(read("{\"items\": [\"a\", \"null\", \"b\"]}\n"), ElementsAre("1: a b"));
  options_.missing = {"-1"};
  options_.real = {"NA"};
  EXPECT_THAT(read(log), ElementsAre("1: 0 NA"));
}

TEST_F(AuditTest, AnIdThatHoldsMostRowsIsDoubtedUnlessItIsABurst) {
  for (const auto& [id, every] : {std::pair("0", 4), {"not-logged-in", 1}}) {
    Rows rows = shop();
    for (std::size_t i = 0, count = rows.size(); i < count; i += every)
      rows.insert(rows.end(), {{id, "p1", rows[i].time}, {id, "p2", rows[i].time + 1}});
    options_ = {};
    const std::string remedy = fmt::format("--missing {}", id);
    EXPECT_THAT([&] { read(csv(rows)); }, Refuses(remedy));
    options_.missing = {id};
    EXPECT_EQ(read(csv(rows)), read(csv(shop())));
    options_ = {};
    options_.real = {id};
    EXPECT_EQ(read(csv(rows)).size(), 301);
  }
  Rows rows = shop();
  for (int i = 0; i < 5000; ++i) rows.push_back({"robot", "p1", kStart + i});
  EXPECT_EQ(read(csv(rows)).size(), 301);
}

TEST_F(AuditTest, FarOffTimesAreMissingTimes) {
  const Strings clean = read(csv(shop()));
  for (const std::int64_t time : {std::int64_t{0}, std::int64_t{4'070'908'800}, kStart + 900 * kDay}) {
    EXPECT_EQ(read(csv(shop() + Rows{{"s5", "p1", time}})), clean) << time;
    EXPECT_EQ(log_.reading.far_off, 1);
  }
  EXPECT_THAT([&] { read(csv(shop() + Rows(2000, {"s5", "p1", 0}))); }, Refuses("far from the others"));
  // A shop that reopens after a year.
  Rows later = shop(1, 2);
  for (Event& row : later) row = {"new-" + row.session, row.item, row.time + 400 * kDay};
  EXPECT_EQ(read(csv(shop() + later)).size(), 302);
  options_.keep_columns = true;
  read(csv(shop() + later));
  SplitOptions last_day;
  last_day.test_days = 1;
  EXPECT_THAT([&] { split_log(log_, last_day, folder_.path()); }, Refuses("long after the others"));
}

TEST_F(AuditTest, IdsThatBecameNumbersAreRefused) {
  for (const char* log : {"session;item\n1;4.00641E+12\n", "session;item\n4,00641E+12;a\n", "a 1.2e+18\n"})
    EXPECT_THAT([&] { read(log); }, Refuses("lost its last digits"));
  EXPECT_THAT(read("1e+05 12E34 7 7.0\n"), ElementsAre("1: 1e+05 12E34 7 7.0"));
  EXPECT_THAT([&] { read("1 2 3 4 5\n1.0 2.0 3.0\n4.0 5.0\n"); }, Refuses("written in two ways"));
}

TEST_F(AuditTest, ItemsThatStopAreRefusedUnlessATypeExplainsIt) {
  Rows rows = shop();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].more = ",view";
    if (i > 800) rows[i].item = "";
  }
  EXPECT_THAT([&] { read(csv(rows, ",event_type")); }, Refuses("from line 803 on"));
  EXPECT_THAT([&] { read(csv(rows, ",note")); }, Refuses("from line 803 on"));
  for (Event& row : rows) row.more = row.item.empty() ? ",search" : ",view";
  read(csv(rows, ",event_type"));
  EXPECT_EQ(log_.click_count(), 801);
}

TEST_F(AuditTest, AGuessedColumnCostsNoRow) {
  EXPECT_THAT(read("session,item,time,position\ns,a,1,9\ns,b,1,\ns,c,1,1\nt,b,2,2\nt,a,2,1\nt,c,3,3\n"),
              ElementsAre("s: a b c", "t: a b c"));
  EXPECT_THAT(read("session,item,position\ns,a,3\ns,b,1\ns,c,3\n"), ElementsAre("s: a b c"));
  EXPECT_THAT(read("session,item,user\ns,a,caf\xE9\ns,b,\n"), ElementsAre("s: a b"));
  EXPECT_THAT([&] { read("session,item,shipped\ns,a,2024-03-01\ns,b,\n"); }, Refuses("--time none"));
}

TEST_F(AuditTest, ATypeIsToldFromItsNegative) {
  options_.types = {"1", "\xC3\x9C"};
  EXPECT_THAT(read("session,item,event_type\ns,a,1\ns,b,-1\ns,c,\xC3\xBC\n"), ElementsAre("s: a c"));
}

TEST_F(AuditTest, CommentsChangeNothing) {
  const std::string comments = "# Exported on Monday\n# Columns, in order\n#\n\n";
  EXPECT_THAT([&] { read(comments + "a\t1\tx\nb\t2\ty\n"); }, Refuses("--format"));
  EXPECT_THAT(read(comments + "#1 #2\nc\n"), ElementsAre("5: #1 #2", "6: c"));
}

TEST_F(AuditTest, TheSummaryShowsWhatTheLogIsLike) {
  read("session,item,time\ns,a,2024-03-01\ns,b,2024-03-02\ns,a,2024-03-03\nt,c,2024-03-04\n");
  Json summary = check_summary(log_);
  EXPECT_EQ(summary["first_time"], "2024-03-01T00:00:00Z");
  EXPECT_EQ(summary["last_time"], "2024-03-04T00:00:00Z");
  EXPECT_EQ(summary["session_length"]["longest"], 3);
  EXPECT_EQ(summary["share_of_repeats"], 0.25);
  EXPECT_EQ(summary["top_items"].dump(), R"({"a":2,"b":1,"c":1})");
}

TEST_F(AuditTest, ASplitKeepsTypesAndUsersAndLosesNoEventWhenItIsRead) {
  options_.keep_columns = true;
  options_.min_count = 2;
  read(
      "user,session,item,time,action,size\nann,s,a,2,cart,S\nann,s,a,2,cart,M\n,s,b,1,view,\n,s,rare,1,view,"
      "\nbo,t,b,3,view,\n");
  split_log(log_, {}, folder_.path());
  EXPECT_EQ(folder_.read("train.csv"),
            "session_id,item_id,time,event_type,user_id,step\n"
            "s,b,1970-01-01T00:00:01Z,view,,1\ns,a,1970-01-01T00:00:02Z,cart,ann,2\ns,a,1970-01-01T00:00:02Z,"
            "cart,ann,3\n");
  options_ = {};
  EXPECT_THAT(read(folder_.read("train.csv")), ElementsAre("s: b a a"));
}

}  // namespace
}  // namespace onward::clicks
