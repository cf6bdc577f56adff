// bench_session_queries MODEL SESSIONS COUNT
// Times the top 20 for one session at a time, in process, on random prefixes of the sessions.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "onward/base/stopwatch.h"
#include "onward/clicks/log.h"
#include "onward/sessions/queries/recommender.h"

int main(int argc, char** argv) try {
  using namespace onward;
  if (argc != 4) throw std::invalid_argument("usage: bench_session_queries MODEL SESSIONS COUNT");
  const sessions::Model model = sessions::load_model(argv[1]);
  const sessions::Recommender recommender(model);
  const clicks::Log log = clicks::read_log({argv[2]}, {});

  // A random click that is not a session's last ends each prefix, as in the baseline.
  Random random{1};
  std::vector<double> seconds;
  while (seconds.size() < std::stoul(argv[3])) {
    const std::size_t click = random.below(log.sessions.values.size());
    const auto next_session = std::ranges::upper_bound(log.sessions.offsets, click);
    if (click + 1 == *next_session) continue;
    std::vector<std::string> ids;
    for (std::size_t i = next_session[-1]; i <= click; ++i)
      ids.emplace_back(log.items[log.sessions.values[i]]);
    const Stopwatch clock;
    recommender.recommend(ids, {});
    seconds.push_back(clock.seconds());
  }
  std::ranges::sort(seconds);
  fmt::print("{{\"mean_seconds\": {}, \"median_seconds\": {}, \"p99_seconds\": {}}}\n",
             std::accumulate(seconds.begin(), seconds.end(), 0.0) / seconds.size(),
             seconds[seconds.size() / 2], seconds[seconds.size() * 99 / 100]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
