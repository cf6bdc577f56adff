// Trains a session model, and then asks it as a service would.
//
//   recommend LOG MODEL ITEM...

#include <onward/sessions.h>

#include <iostream>

namespace sessions = onward::sessions;

void train(const std::string& log_path, const std::string& model_path) {
  const sessions::Dataset dataset = sessions::prepare(onward::clicks::read_log({log_path}, {}));
  const sessions::Settings settings = sessions::make_settings("tuned", dataset.log(), {{"epochs", 2}});
  onward::Monitor silent;
  const sessions::Trained trained = sessions::fit(dataset, settings, silent);
  sessions::to_file(trained.model).write(model_path);
}

void recommend(const std::string& model_path, const std::vector<std::string>& session) {
  // Make these once. Any number of threads may then share them.
  const sessions::Model model = sessions::load_model(model_path);
  const sessions::Recommender recommender(model);

  for (const auto& [item, score] : recommender.recommend(session, {.k = 5}).items)
    std::cout << model.items.ids[item] << ' ' << score << '\n';
}

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw onward::InputError("usage: recommend LOG MODEL ITEM...");
    train(argv[1], argv[2]);
    recommend(argv[2], {argv + 3, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
