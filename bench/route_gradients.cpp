// bench_route_gradients MODEL TRIPS OUTPUT
// Writes, in fp32, the loss and gradients of a published route model with all the trips as one batch.
#include "onward/routes/model/model.h"
#include "onward/train/optimiser.h"

int main(int argc, char** argv) try {
  using namespace onward;
  if (argc != 4) throw std::invalid_argument("usage: bench_route_gradients MODEL TRIPS OUTPUT");
  const routes::Model model = routes::load_model(argv[1], {.precision = "fp32"});
  const Jagged<Index> trips = open_trips(model, {argv[2]}).trips.edges;
  routes::BatchBuilder builder = model.batch_builder();
  for (std::size_t row = 0; row < trips.size(); ++row)
    builder.add(
        {.steps = routes::steps_of(trips[row]), .destination = trips[row].back(), .next = trips[row].back()});

  // With no memory and no rate, Adam's mean is the gradient.
  const Parameters& parameters = model.rnn.parameters();
  Adam adam(parameters, {.beta1 = 0});
  Tape tape(parameters.backend());
  tape.start_training({0});
  const Var loss = model.rnn.loss(tape, builder.batch(), {});
  adam.step(tape.backward(), 0, 1);

  ModelWriter file("gradients");
  file.add("loss", loss.read(), 1, 1);
  std::vector<HostMatrix> means;
  for (const Parameter& parameter : parameters) {
    means.push_back(parameter.backend->transfers->download(adam.mean_of(parameter)));
    file.add(parameter.name, means.back(), parameter.value.rows, parameter.value.cols);
  }
  file.write(argv[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
