#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/sessions/data/catalogue.h"
#include "onward/sessions/data/cells.h"
#include "onward/sessions/model/item_index.h"
#include "onward/sessions/model/new_items.h"
#include "onward/sessions/queries/filter.h"
#include "support/op_check.h"
#include "support/scratch_folder.h"

namespace onward::sessions {
namespace {

using testing::ElementsAre;

Texts texts_of(std::initializer_list<std::string_view> cells) {
  Texts texts;
  for (const std::string_view cell : cells) texts.add_row(cell);
  return texts;
}

TEST(ItemCells, ListsWordsAndAmountsAreReadAsPeopleWriteThem) {
  EXPECT_EQ(with_bars(R"([["Caf\u00e9, Bar", 'b'], [null, 7]])"), "Café, Bar|b|7");
  EXPECT_EQ(with_bars("{Home Decor,Gifts}"), "Home Decor|Gifts");
  EXPECT_EQ(with_bars("[new] hats"), "[new] hats");
  EXPECT_EQ(with_bars(R"(["open\])"), R"(open\])");

  std::vector<std::string> words;
  for_each_word("Große—TASSE, 2l 緑茶葉", [&](std::string_view word) { words.emplace_back(word); });
  EXPECT_THAT(words, ElementsAre("grosse", "tasse", "2l", "緑茶", "茶葉"));

  EXPECT_EQ(Amounts(texts_of({"$1,299", "$5.50"})).read("$1,299"), 1299);
  EXPECT_EQ(Amounts(texts_of({"$5.50", "#DIV/0!"})).read("#DIV/0!"), std::nullopt);
  EXPECT_EQ(Amounts(texts_of({"12,99 €", "1.200 €"})).read("1.200 €"), 1200);
  EXPECT_EQ(Amounts(texts_of({"12,99 €", "5,50 €", "1469.77"})).read("1469.77"), 1469.77);
}

TEST(ItemCells, AFilterMatchesAnyCategoryOrAParent) {
  Items items;
  items.categories = texts_of({"Men > Shoes|Sale", "men/hats", "women.shoes", "Menu", "Pipes 1/2 inch",
                               "Tech > Audio/Video > Cables, Outlet"});
  for (const char* id : {"a", "b", "c", "d", "e", "f"}) items.ids.add(id);
  const Categories categories(items);
  EXPECT_THAT(categories.members("MEN"), ElementsAre(0, 1));
  EXPECT_THAT(categories.members("sale"), ElementsAre(0));
  EXPECT_THAT(categories.members("men>shoes"), ElementsAre(0));
  EXPECT_THAT(categories.members("shoes"), ElementsAre(0, 2));
  EXPECT_THAT(categories.members("2 inch"), ElementsAre());
  for (const char* name : {"Audio/Video", "cables", "outlet", "Cables, Outlet"})
    EXPECT_THAT(categories.members(name), ElementsAre(5)) << name;
}

TEST(ItemCells, OnlyColumnsThatAreSafeAndSayMuchAreChosen) {
  const auto objection = [](const char* name, std::initializer_list<std::string_view> cells) {
    return judge_column(name, texts_of(cells)).objection;
  };
  for (const char* name : {"brandId", "shop", "cat2", "Unit Price"})
    EXPECT_EQ(objection(name, {"7", "7", "9"}), "") << name;
  EXPECT_EQ(objection("country", {"de", "de", "NULL"}), "");
  EXPECT_EQ(objection("x", {"1|2|3", "1|4"}), "");
  EXPECT_EQ(objection("weight", {"7", "7", "9.5"}), "numbers");
  for (const char* name : {"unitsSold", "category_rank", "stock_class", "cost_price"})
    EXPECT_EQ(objection(name, {"7", "7", "9"}), "may follow sales or stock") << name;
  EXPECT_EQ(objection("x", {"In stock", "In stock", "sold out"}), "may follow sales or stock");
  EXPECT_EQ(objection("x", {"2024-03-01T09:00", "1.3.2024", "1.3.2024"}), "dates");
  EXPECT_EQ(objection("x", {"https://a.example/1", "a.JPG"}), "links");
  EXPECT_EQ(objection("x", {"AB-1", "AB-2"}), "unique codes");
}

TEST(ItemIndex, IsExactWithAHandicap) {
  constexpr std::size_t kItems = 90, kDim = 4;
  std::vector<float> values((kItems + 1) * kDim);
  Random random{1};
  for (float& x : values) x = static_cast<float>(random.uniform(-1, 1));
  const Backend& backend = backend_for({}, Work::kQueries);
  const Matrix all = Tape::for_queries(backend).constant(values, kDim).value();
  const auto dot = [&](std::size_t row) {
    return std::inner_product(values.end() - kDim, values.end(), &values[row * kDim], 0.0f);
  };
  std::vector<std::uint8_t> flags(kItems), allowed(kItems);
  const Jagged<Index> excluded{{1, 50, 89}};
  std::vector<Scored> expected;
  for (Index item = 0; item < kItems; ++item) {
    flags[item] = item > 60 || (item > 30 && item % 2 == 0) ? 1 : 0;
    allowed[item] = item % 3 > 0 ? 1 : 0;
    if (allowed[item] != 0 && std::ranges::count(excluded[0], item) == 0)
      expected.push_back({item, dot(item) - 0.3f * flags[item] * std::sqrt(dot(kItems))});
  }
  std::sort(expected.begin(), expected.end());
  const ItemIndex index(backend, all.slice(0, kItems), {}, false, flags, 0.3f);
  const std::vector<Scored> found = index.top_k(all.slice(kItems, 1), kItems, {excluded, allowed}).values;
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].row, expected[i].row);
    EXPECT_NEAR(found[i].score, expected[i].score, 1e-5);
  }
}

class DescribedItems : public testing::Test {
 protected:
  DescribedItems() {
    network.initialise();
    start_items(network, items, nullptr, &table, silent);
  }

  std::vector<float> vectors() {
    const std::span all =
        network.item_encoder().encode(Tape::for_queries(backend), std::vector<Index>{0, 1, 2, 3, 4}).read();
    return {all.begin(), all.end()};
  }

  const ScratchFolder folder;
  Monitor silent;
  const ItemTable table{folder.write("items",
                                     "item_id,title,price,v0,v1\na,red cup,1,1,0\nb,red hat,2,0,1\n"
                                     "c,big cup,3,1,1\nd,big hat,2,,\nnew,red cup,4,2,1\n"),
                        {.vector = "v"}};
  const Settings settings = make_settings("tuned", 1000, {{"dim", 6}});
  const Items items = make_catalogue({}, clicks::read_log({folder.write("log", "a b c\nd a\n")}, {}), &table,
                                     silent, settings);
  const Backend& backend = backend_for({.precision = "fp32"}, Work::kTraining);
  SrGnn network{settings, items, backend};
};

TEST_F(DescribedItems, KeepTheirVectorsWhenPutTogetherAndTakenApart) {
  const std::vector<float> apart = vectors();
  network.item_encoder().put_together();
  EXPECT_THAT(vectors(), testing::Pointwise(testing::FloatNear(1e-5), apart));
  start_items(network, items, &items, nullptr, silent);
  EXPECT_THAT(vectors(), testing::Pointwise(testing::FloatNear(1e-5), apart));
}

TEST_F(DescribedItems, HaveGradientsThatMatchFiniteDifferences) {
  clicks::Events events(Jagged<Index>{{0, 1, 0, 2}});
  events.types = {1, 0, 2, 1};
  events.times = {0, table::kSecond, table::kHour, table::kDay};
  Tape tape(backend);
  BatchBuilder builder;
  for (const std::vector<Index>& negatives : {std::vector<Index>{}, {3, 1}}) {
    builder.start(negatives);
    builder.add(settings, SessionView(events, 0), 3);
    ItemParts parts;
    network.item_encoder().find_parts(builder.batch().items, 3, parts);
    const auto loss = [&] {
      tape.start_training({3});
      return network.loss(tape, builder.batch(), std::vector<float>(negatives.size()), parts).read()[0];
    };
    loss();
    std::vector<std::pair<const Parameter*, Plain>> gradients;
    for (const ParameterGradient& gradient : tape.backward())
      gradients.emplace_back(gradient.parameter, summed(backend, gradient));
    ASSERT_EQ(gradients.size(), network.parameters().size());
    for (const auto& [parameter, slopes] : gradients) {
      const auto steepest = std::ranges::max_element(slopes.values, {}, [](double x) { return std::abs(x); });
      const std::size_t place = steepest - slopes.values.begin();
      const float value = parameter->read()[place], step = 1e-3f;
      set_weight(*parameter, place, value + step);
      const double above = loss();
      set_weight(*parameter, place, value - step);
      EXPECT_NEAR(*steepest, (above - loss()) / (2 * step), 2e-3 + 1e-2 * std::abs(*steepest))
          << parameter->name;
      set_weight(*parameter, place, value);
    }
  }
}

}  // namespace
}  // namespace onward::sessions
