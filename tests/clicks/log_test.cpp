#include "onward/clicks/log.h"

#include <gtest/gtest.h>

#include "clicks/log_fixture.h"
#include "onward/base/parallel.h"
#include "onward/base/random.h"

namespace onward::clicks {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(LogTest, LinesAreNamedByTheirNumbers) {
  EXPECT_THAT(read_files({"007 7  0\r\n\nsolo\n a-long-id-of-many-bytes\t7 \n", "0 0 0"}),
              ElementsAre("1: 007 7 0", "3: solo", "4: a-long-id-of-many-bytes 7", "5: 0 0 0"));
  EXPECT_EQ(log_.items.size(), 5);
}

TEST_F(LogTest, LinesThatOnlyResembleATableAreRead) {
  for (const char* content :
       {"a b c\na b c\na b c\nd e f\nd e f\n", "home product cart\nhome item\n", "1\n2\n3\n",
        "x|1 x|2\nx|3\nx|1 x|2 x|3\n", "a\tb\tc\nd\te\n", "1711027800 1711027801\n1711027802 1711027803\n"}) {
    EXPECT_THAT(read(content)[0], testing::StartsWith("1: ")) << content;
  }
}

TEST_F(LogTest, AFileThatCouldBeEitherIsRefusedUntilTheUserSays) {
  for (const char* content : {"1,a\n1,b\n", "a,b,c\nd,e\n", "1 a 1711027800\n1 b 1711027801\n",
                              "1 a\n1 b\n2 a\n2 c\n3 d\n3 a\n4 b\n4 c\n5 e\n5 a\n"}) {
    EXPECT_THAT([&] { read(content); }, Refuses("--format lines")) << content;
  }
  options_.format = "lines";
  EXPECT_THAT(read("a,b,c\nd, e\n"), ElementsAre("1: a b c", "2: d e"));
  options_ = {};
  options_.session = "1";
  options_.item = "2";
  EXPECT_THAT(read("1,a\n1,b\n"), ElementsAre("1: a b"));
}

TEST_F(LogTest, RowsInAnyOrderAndAnyFilesGiveTheSameLog) {
  Random random{2};
  Strings rows, expected;
  constexpr int kSessions = 34'000;  // Several buckets, and enough to sort on two threads.
  for (int session = 0; session < kSessions; ++session) {
    const std::string name =
        fmt::format("{}{}", session < kSessions / 2 ? "" : "a-long-session-id-", session);
    std::string& line = expected.emplace_back(name + ":");
    for (int left = random.below(3); left >= 0; --left) {
      const std::string item = std::string(random.below(12), 'x') + std::to_string(random.below(900));
      rows.push_back(fmt::format("{},{},{}\n", name, item, 1'700'000'000'000 + session / 100 - left));
      line += " " + item;
    }
  }
  const auto in_files = [&](std::size_t count) {
    Strings files(count, "session_id,item_id,timestamp\n");
    for (std::size_t i = 0; i < rows.size(); ++i) files[i % count] += rows[i];
    return files;
  };
  EXPECT_TRUE(read_files(in_files(1)) == expected);
  const Log sorted = log_;
  random.shuffle(std::span(rows));
  const ThreadLimit limit(3);
  EXPECT_TRUE(read_files(in_files(2)) == expected);
  EXPECT_TRUE(log_.sessions == sorted.sessions && log_.items.ids() == sorted.items.ids());
}

TEST_F(LogTest, TimesKeepTheirTrueOrderAndTiesTheOrderOfRows) {
  EXPECT_THAT(read("session,item,time\n"
                   "s,b,1711027800001000001\n"
                   "s,c,1711027800002\n"
                   "s,e,2024-03-21T08:30:01-05:00\n"
                   "s,d,1711027801\n"
                   "s,a,2024-03-21T14:30:00.001+01:00\n"),
              ElementsAre("s: a b c e d"));
}

TEST_F(LogTest, ADateAndASequenceNumberOrderTogether) {
  EXPECT_THAT(read("session_id;item_id;seq;date\n2;x;1;2024-03-23\n1;c;1;2024-03-22\n1;b;1,000,000;2024-03-"
                   "21\n1;a;9,000;2024-03-21\n"),
              ElementsAre("1: a b c", "2: x"));
}

TEST_F(LogTest, ATimeUnderAnotherNameIsNeverIgnored) {
  EXPECT_THAT(read("session,item,when\ns,b,2024-03-22\ns,a,2024-03-21\n"), ElementsAre("s: a b"));
  const std::string unclear = "session,item,when\ns,b,1711027801\ns,a,1711027800\n";
  EXPECT_THAT([&] { read(unclear); }, Refuses("the time could be in when"));
  options_.time = "none";
  EXPECT_THAT(read(unclear), ElementsAre("s: b a"));
}

TEST_F(LogTest, UsersAreCutIntoSessionsAtSilences) {
  const std::string content = "user_id,order_id,item_id,ts\nu,,a,0\nv,,x,10\nu,,b,1800\nu,77,c,3601\n";
  EXPECT_THAT(read(content), ElementsAre("v#1: x", "u#1: a b", "u#2: c"));
  EXPECT_THAT(log_.notes(),
              Contains(HasSubstr("2 users were cut into sessions at silences of more than 30 minutes")));
  options_.gap_minutes = 31;
  EXPECT_THAT(read(content), ElementsAre("v#1: x", "u#1: a b c"));
  EXPECT_THAT([&] { read("user_id,item_id\nu,a\n"); }, Refuses("no times at which to cut"));
}

TEST_F(LogTest, AllEventTypesAreUsedUnlessSomeArePicked) {
  const std::string content =
      R"({"session": 5, "events": [{"aid": 1, "ts": 1, "type": "View"}, {"aid": 2, "ts": 2, "type": "cart"},)"
      R"( {"aid": 3, "ts": 3, "type": "order"}, {"ts": 4, "type": "view"}]})";
  EXPECT_THAT(read(content), ElementsAre("5: 1 2 3"));
  EXPECT_EQ(log_.reading.rows_without_item, 1);
  options_.types = {"view,order"};
  EXPECT_THAT(read(content), ElementsAre("5: 1 3"));
  EXPECT_EQ(log_.reading.rows_of_other_types, 1);
  options_.types = {"view", "carts"};
  EXPECT_THAT([&] { read(content); }, Refuses("no event has the type \"carts\""));
}

TEST_F(LogTest, ARowMayHoldAWholeSession) {
  EXPECT_THAT(read("session_id,items\ns,a b\nt,\"['c', 'a']\"\n"), ElementsAre("s: a b", "t: c a"));
  EXPECT_THAT(read("{\"item_id\": [1, 2], \"ts\": [5, 6]}\n{\"item_id\": [3]}\n"),
              ElementsAre("1: 1 2", "2: 3"));
}

TEST_F(LogTest, AMissingSessionIdJoinsNoClicks) {
  EXPECT_THAT(read("session,item\n1,a\nNULL,b\n1,c\nGuest,d\n2,e\n"), ElementsAre("1: a c", "2: e"));
  EXPECT_THAT(log_.notes(), Contains(HasSubstr("line 3: session \"NULL\" stands for a missing id")));
}

TEST_F(LogTest, RareItemsGoOnlyOnRequest) {
  options_.min_count = 2;
  EXPECT_THAT(read("x a b\ny\nb a\n"), ElementsAre("1: a b", "3: b a"));
  EXPECT_EQ(log_.items.size(), 2);
  EXPECT_THAT(log_.notes(),
              Contains(HasSubstr("2 items with fewer than 2 clicks, and so 2 clicks and 1 session")));
}

TEST_F(LogTest, ABotsSessionIsReadWhole) {
  std::string line, rows = "session,item,time\n";
  for (int i = 0; i < 100'000; ++i) {
    line += fmt::format("{} ", i);
    rows += fmt::format("1,{},{}\n", 99'999 - i, 1'700'000'000 - i);
  }
  EXPECT_TRUE(read(line) == read(rows));
  EXPECT_EQ(log_.sessions[0].size(), 100'000);
}

TEST_F(LogTest, FilesThatDoNotBelongTogetherAreRefused) {
  EXPECT_THAT([&] { read_files({"a b\n", "session,item\n1,a\n"}); }, Refuses("in one form"));
  EXPECT_THAT([&] { read_files({"session,item,time\n1,a,5\n", "session,item\n1,a\n"}); },
              Refuses("no time column"));
  EXPECT_THAT([&] { read_log({folder_.path("0"), folder_.path("./0")}, {}); }, Refuses("given twice"));
  EXPECT_THAT([&] { read("session,item\n"); }, Refuses("has no clicks"));
}

}  // namespace
}  // namespace onward::clicks
