#include <gtest/gtest.h>

#include "onward/base/interrupt.h"
#include "onward/queries/options.h"
#include "onward/queries/routes.h"
#include "onward/queries/sessions.h"
#include "support/scratch_folder.h"
#include "support/tiny_models.h"

namespace onward::queries {
namespace {

Engine engine_of(TinyModel which) {
  const ScratchFolder folder;
  return Engine::load(folder.write("model", tiny_model(which)));
}

template <class Query>
std::pair<RequestError::Kind, std::string> fault_of(const Engine& engine, const Query& query) {
  try {
    engine.ask(query);
  } catch (const RequestError& error) {
    return {error.kind(), error.option()};
  }
  throw std::logic_error("it was answered");
}

TEST(Queries, AStructIsAnsweredAsItsJsonIs) {
  const Engine shop = engine_of(kTunedShop), town = engine_of(kTunedTown);
  EXPECT_EQ(shop.ask(Recommend{.items = {"i1"}, .k = 2, .filter = {.block = {"i2", "x"}}}),
            shop.ask("recommend", Json::parse(R"({"items": ["i1"], "k": 2, "block": ["i2", "x"]})")));
  EXPECT_EQ(
      town.ask(Match{{{{10, 0}}, {{10.0018, 0}}}}),
      town.ask("match", Json::parse(R"({"fixes": [{"lon": 10, "lat": 0}, {"lon": 10.0018, "lat": 0}]})")));
}

TEST(Queries, AStructIsHeldToTheSameLimits) {
  const Engine town = engine_of(kTunedTown);
  using Fault = std::pair<RequestError::Kind, std::string>;
  EXPECT_EQ(fault_of(town, Plan{"00-10", "20-21", 101}), Fault(RequestError::kBadValue, "k"));
  EXPECT_EQ(fault_of(town, Plan{"00-10"}), Fault(RequestError::kBadRequest, "to"));
  EXPECT_EQ(fault_of(town, Match{{{{10, 0}}, {{10, 91}}}}), Fault(RequestError::kBadValue, "fixes"));
  EXPECT_EQ(fault_of(town, Search{}), Fault(RequestError::kUnsupported, ""));
}

TEST(Queries, APlanCanBeInterrupted) {
  const Engine town = engine_of(kTunedTown);
  const ThreadLimit alone(1);
  const InterruptCheck check([] { throw std::range_error("enough"); });
  EXPECT_THROW(town.ask(Plan{"00-10", "20-21"}), std::range_error);
}

}  // namespace
}  // namespace onward::queries
