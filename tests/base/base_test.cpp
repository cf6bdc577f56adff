#include <gmock/gmock.h>

#include <atomic>

#include "onward/base/output_file.h"
#include "onward/base/parallel.h"
#include "onward/base/vocabulary.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

TEST(Jagged, GroupingKeepsTheOrderWithinARow) {
  Jagged<int> groups;
  group_into(groups, 4, [](auto put) {
    for (const int value : {5, 2, 9, 6, 1}) put(value % 4, value);
  });
  EXPECT_EQ(groups, (Jagged<int>{{}, {5, 9, 1}, {2, 6}, {}}));
}

TEST(Vocabulary, NumbersIdsInOrderAndKeepsThemAsText) {
  Vocabulary ids;
  for (Index i = 0; i < 1000; ++i) ASSERT_EQ(ids.add(std::to_string(i)), i);
  EXPECT_EQ(ids.add("7"), 7);
  EXPECT_EQ(ids.find("007"), std::nullopt);
  EXPECT_EQ(ids[999], "999");
  EXPECT_EQ(Vocabulary(ids.ids()).find("421"), 421);
}

TEST(Parallel, VisitsEveryElementOnce) {
  const ThreadLimit limit(3);
  std::vector<std::atomic<int>> visits(100);
  parallel_for(visits.size(), 7, [&](Part part) {
    for (std::size_t i = part.begin; i < part.end; ++i) ++visits[i];
  });
  parallel_tasks(visits.size(), [&](std::size_t i) { ++visits[i]; });
  for (const auto& count : visits) EXPECT_EQ(count, 2);
}

TEST(Parallel, HandsAnExceptionToTheCaller) {
  const ThreadLimit limit(2);
  const auto task = [](std::size_t i) {
    if (i == 5) throw InputError("task {}", i);
  };
  EXPECT_THAT([&] { parallel_tasks(10, task); }, Refuses("task 5"));
}

TEST(OutputFile, ReplacesTheOldFileOnlyOnCommit) {
  const ScratchFolder folder;
  const std::string path = folder.write("out", "id\nold");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(folder.read("out"), "id\nold");

  OutputFile file(path);
  file.write("id\nnew");
  file.commit();
  EXPECT_EQ(folder.read("out"), "id\nnew");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(OutputFile, RefusesPathsThatCannotOrMustNotBeWritten) {
  const ScratchFolder folder;
  const std::string input = folder.write("in", "data");
  EXPECT_THAT([&] { check_output(folder.path("absent/out"), {}); }, Refuses("No such file or directory"));
  EXPECT_THAT([&] { check_output(folder.path(), {}); }, Refuses("Is a directory"));
  EXPECT_THAT([&] { check_output(folder.path("./in"), {input}); }, Refuses("also an input"));
  EXPECT_THAT([&] { check_output(folder.path("out.csv.gz"), {}); }, Refuses("no compressed files"));
  EXPECT_THAT([&] { check_output("-", {}); }, Refuses("/dev/stdout"));
}

}  // namespace
}  // namespace onward
