#include "onward/store/model_file.h"

#include <nlohmann/json.hpp>

#include "onward/backend/device.h"
#include "onward/base/random.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"
#include "support/tiny_models.h"

namespace onward {
namespace {

std::string flipped(std::string bytes, std::size_t at, std::size_t bits) {
  bytes[at] = static_cast<char>(bytes[at] ^ bits);
  return bytes;
}

class ModelFileTest : public testing::Test {
 protected:
  ModelFileTest() {
    ModelWriter writer("sessions");
    writer.describe("settings", {{"dim", 3}});
    writer.add("ids", ids);
    writer.add("weights", weights, 2, 3);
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
  Parameters fitting(backend_for({}, Work::kQueries)), smaller(fitting.backend());
  const Parameter* read_weights = fitting.add("weights", 2, 3);
  smaller.add("weights", 1, 3);
  reader.read("ids", read_ids);
  reader.read(fitting);
  EXPECT_EQ(read_ids, ids);
  EXPECT_TRUE(std::ranges::equal(read_weights->read(), weights));
  EXPECT_EQ(reader.description("settings")["dim"], 3);
  EXPECT_THAT([&] { reader.expect_kind("routes"); }, Refuses("is a sessions model"));
  EXPECT_THAT(([&] { reader.read(smaller); }), Refuses("wrong type or size"));
}

TEST_F(ModelFileTest, RefusesAChangeToAnyByte) {
  const std::string whole = folder.read("model");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THROW(opening(flipped(whole, i, 1 << i % 8))(), InputError) << "byte " << i;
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
  newer.replace(newer.find("\"version\":\""), 13, "\"version\":\"9\"");
  EXPECT_THAT(opening(newer), Refuses("upgrade Onward"));
}

TEST_F(ModelFileTest, RefusesOtherPadding) {
  const std::string sealed = ModelParts(folder.read("model")).sealed();
  for (const char padding : {' ', '\0', '\n'}) {
    std::string padded = sealed;
    padded.insert(padded.rfind("}}") + 2, 1, padding);
    ++padded[0];
    if (padding == ' ') {
      EXPECT_NO_THROW(opening(padded)());
    } else {
      EXPECT_THAT(opening(padded), Refuses("malformed"));
    }
  }
}

TEST_F(ModelFileTest, RefusesAGridThatWouldCutATraceIntoMillionsOfCells) {
  ModelParts parts(tiny_model(kTownOfCells));
  parts.text("json.grid") = R"({"metres": 1e-5, "latitude": 0})";
  EXPECT_THAT([&] { answers_of(folder.write("sealed", parts.sealed())); }, Refuses("grid is out of range"));
}

class TrainedFileTest : public ModelFileTest, public testing::WithParamInterface<TinyModel> {
 protected:
  auto asking(const std::string& content) const {
    return [path = folder.write("changed", content)] { answers_of(path); };
  }

  const std::string& whole = tiny_model(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Each, TrainedFileTest,
                         testing::Values(kTunedShop, kPaperShop, kTunedTown, kPaperTown, kTownOfCells));

// Queries read only what they need, so this shows that they need every part.
TEST_P(TrainedFileTest, RefusesAChangeOrACutAnywhere) {
  EXPECT_NO_THROW(asking(whole)());
  EXPECT_EQ(ModelReader(folder.path("changed")).version(), store::kVersion);
  Random random{GetParam()};
  std::vector<std::size_t> places{0, 7, 8};
  std::size_t end = whole.size();
  const ModelParts parts(whole);
  for (auto part = parts.tensors.rbegin(); part != parts.tensors.rend(); end -= part++->content.size()) {
    if (!part->content.empty()) places.push_back(end - 1 - random.below(part->content.size()));
  }
  places.push_back(end - 1);  // Padding, unless the header needs none.
  for (int i = 0; i < 40; ++i) places.push_back(random.below(end));
  for (const std::size_t at : places) {
    EXPECT_THROW(asking(flipped(whole, at, 1 + random.below(255)))(), InputError) << "byte " << at;
    EXPECT_THROW(asking(whole.substr(0, at))(), InputError) << "cut at " << at;
  }
}

TEST_P(TrainedFileTest, RefusesPartsThatDoNotFitThoughTheirChecksumsMatch) {
  const ModelParts parts(whole);
  const std::string answers = answers_of(folder.write("whole", whole));
  for (const char* field : GetParam() <= kPaperShop ? std::array{"score\"", "attention\"", "clicks\""}
                                                    : std::array{"probability\"", "routes\"", "nll\""})
    EXPECT_THAT(answers, testing::HasSubstr(field));
  EXPECT_EQ(answers_of(folder.write("sealed", parts.sealed())), answers);
  for (std::size_t i = 0; i < parts.tensors.size(); ++i) {
    ModelParts changed = parts;
    if (changed.tensors[i].name.ends_with(".offsets")) {
      changed.tensors[i].content.clear();
    } else if (changed.tensors[i].dtype == "F32" && !changed.tensors[i].content.empty()) {
      changed.tensors[i].content.replace(0, 4, 4, '\xff');  // NaN
    } else {
      continue;
    }
    EXPECT_THAT(asking(changed.sealed()), Refuses("damaged")) << changed.tensors[i].name;
  }
  for (const std::string& text : {std::string("7"), std::string(100'000, '[') + std::string(100'000, ']')}) {
    ModelParts changed = parts;
    changed.text("json.recipe") = text;
    EXPECT_THAT(asking(changed.sealed()), Refuses("damaged"));
  }
  Json header = parts.header();
  header["twin"] = header[parts.tensors[0].name];
  EXPECT_THAT(asking(parts.sealed(header)), Refuses("overlap"));
}

}  // namespace
}  // namespace onward
