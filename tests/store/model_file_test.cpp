#include "onward/store/model_file.h"

#include <nlohmann/json.hpp>

#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

class ModelFileTest : public testing::Test {
 protected:
  ModelFileTest() {
    ModelWriter writer("sessions");
    writer.describe("settings", {{"dim", 3}});
    writer.add("ids", ids);
    writer.add("weights", Matrix{weights.data(), 2, 3});
    writer.write(folder.path("model"));
  }

  auto opening(const std::string& content) const {
    return [path = folder.write("changed", content)] { ModelReader(path).summary(); };
  }

  ScratchFolder folder;
  Texts ids{{'a'}, {}, {'\xff', 'b'}};
  std::vector<float> weights{1, 2, 3, 4, 5, 6};
};

TEST_F(ModelFileTest, ReadsBackWhatWasWritten) {
  ModelReader reader(folder.path("model"));
  Texts read_ids;
  std::vector<float> read_weights(6);
  reader.read("ids", read_ids);
  reader.read("weights", Matrix{read_weights.data(), 2, 3});
  EXPECT_EQ(read_ids, ids);
  EXPECT_EQ(read_weights, weights);
  EXPECT_EQ(reader.description("settings")["dim"], 3);
  EXPECT_THAT([&] { reader.expect_kind("routes"); }, Refuses("is a sessions model"));
  EXPECT_THAT(([&] {
                reader.read("weights", Matrix{read_weights.data(), 1, 3});
              }),
              Refuses("wrong type or size"));
}

TEST_F(ModelFileTest, RefusesAChangeToAnyByte) {
  const std::string whole = folder.read("model");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
    EXPECT_THROW(opening(changed)(), InputError) << "byte " << i;
  }
}

TEST_F(ModelFileTest, NamesWhyAFileIsNoModel) {
  const std::string whole = folder.read("model");
  EXPECT_THAT(opening(""), Refuses("is empty"));
  EXPECT_THAT(opening("session_id,item_id\n1,2\n"), Refuses("not an Onward model"));
  EXPECT_THAT(opening(std::string("\2\0\0\0\0\0\0\0{}", 10)), Refuses("from another program"));
  EXPECT_THAT(opening(whole.substr(0, 40)), Refuses("cut off"));
  EXPECT_THAT(opening(whole.substr(0, whole.size() - 1)), Refuses("cut off"));
  std::string newer = whole;
  newer.replace(newer.find("\"version\":\"1\""), 13, "\"version\":\"9\"");
  EXPECT_THAT(opening(newer), Refuses("upgrade Onward"));
}

}  // namespace
}  // namespace onward
