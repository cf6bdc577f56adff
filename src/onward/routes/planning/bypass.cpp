#include "onward/routes/planning/bypass.h"

#include <ranges>

#include "onward/base/jobs.h"
#include "onward/routes/planning/course.h"

namespace onward::routes {
namespace {

// A route's own turns cost this share of their length, so a bypass rejoins it unless that is far out of the
// way.
constexpr float kOwnShare = 0.3f;

class Bypasser {
 public:
  Bypasser(const Model& model, const Closures& closures)
      : model_(model),
        closures_(closures),
        lengths_(model.turn_counts.costs(kLength)),
        costs_(std::from_range, lengths_),
        ways_(model, costs_, closures) {}

  Plans around(const Journey& journey, std::vector<Itinerary> routes) {
    Plans legal;
    for (Itinerary& route : routes) {
      if (uses_corrections(*model_.network, route.whole())) {
        Plans course = course_beside(route.edges(), journey);
        if (course.refusal) return course;
        route.legs = std::move(course.routes.front().legs);
      }
      if (!std::ranges::contains(legal.routes, route.edges(), &Itinerary::edges))
        legal.routes.push_back(std::move(route));
    }
    return legal;
  }

 private:
  Plans course_beside(Route edges, const Journey& journey) {
    price(edges, kOwnShare);
    Plans course = set_course(model_, journey.places, closures_, ways_);
    price(edges, 1);
    return course;
  }

  void price(Route edges, float share) {
    for (const auto [from, to] : std::views::pairwise(edges)) {
      const Index turn = model_.network->find_turn(from, to).value();
      costs_[turn] = share * lengths_[turn];
    }
  }

  const Model& model_;
  const Closures& closures_;
  std::span<const float> lengths_;
  std::vector<float> costs_;
  UsualWays ways_;
};

}  // namespace

void bypass_corrections(const Model& model, std::span<const Journey> journeys, const Closures& closures,
                        std::span<Plans> plans) {
  const auto is_legal = [&](const Itinerary& route) {
    return !uses_corrections(*model.network, route.whole());
  };
  share_out(journeys.size(), [&](Jobs& jobs) {
    std::optional<Bypasser> bypasser;  // It is as large as the map, and most plans need none.
    while (const auto job = jobs.next()) {
      if (std::ranges::all_of(plans[*job].routes, is_legal)) continue;
      if (!bypasser) bypasser.emplace(model, closures);
      plans[*job] = bypasser->around(journeys[*job], std::move(plans[*job].routes));
    }
  });
}

}  // namespace onward::routes
