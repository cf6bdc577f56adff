// bench_session_gradients MODEL SESSIONS OUTPUT
// Writes, in fp32, the scores, loss and gradients of one batch: each session's last click given its others.
#include <algorithm>

#include "onward/clicks/log.h"
#include "onward/sessions/queries/recommender.h"
#include "onward/train/optimiser.h"

int main(int argc, char** argv) try {
  using namespace onward;
  if (argc != 4) throw std::invalid_argument("usage: bench_session_gradients MODEL SESSIONS OUTPUT");
  const sessions::Model model = sessions::load_model(argv[1], {.precision = "fp32"});
  const clicks::Log log = clicks::read_log({argv[2]}, {});
  const clicks::Events clicks = sessions::renumber(log.sessions, log.items, model.items.ids);
  const std::size_t item_count = model.items.size();

  std::vector<sessions::SessionView> prefixes;
  sessions::BatchBuilder builder;
  builder.start();
  for (std::size_t i = 0; i < clicks.size(); ++i) {
    prefixes.push_back(sessions::SessionView(clicks, i).first(clicks[i].size() - 1));
    builder.add(model.network.settings(), prefixes.back(), clicks[i].back());
  }
  const Jagged<Scored> rankings = sessions::Recommender(model).rank(prefixes, {.k = item_count});
  std::vector<float> scores(clicks.size() * item_count);
  for (std::size_t i = 0; i < clicks.size(); ++i) {
    for (const auto& [item, score] : rankings[i]) scores[i * item_count + item] = score;
  }

  // With no memory and no rate, Adam's mean is the gradient exactly as training computes it.
  const Parameters& parameters = model.network.parameters();
  Adam adam(parameters, {.beta1 = 0});
  Tape tape(parameters.backend());
  tape.start_training({0});
  const Var loss = model.network.loss(tape, builder.batch(), {});
  adam.step(tape.backward(), 0, 1);

  ModelWriter file("gradients");
  file.add("scores", scores, clicks.size(), item_count);
  file.add("loss", loss.read(), 1, 1);
  std::vector<HostMatrix> means;
  for (const Parameter& parameter : parameters) {
    means.push_back(parameter.backend->transfers->download(adam.mean_of(parameter)));
    file.add(parameter.name, means.back(), parameter.value.rows, parameter.value.cols);
  }
  file.write(argv[3]);
  std::printf("{\"sessions\": %zu}\n", clicks.size());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
