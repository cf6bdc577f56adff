#include "onward/queries/options.h"

#include <map>

#include "onward/backend/device.h"
#include "onward/clicks/split.h"
#include "onward/sessions/data/item_table.h"
#include "onward/trips/split_trips.h"

namespace onward::queries {
namespace {

Field time_format(std::string& format) {
  return {"time_format", &format, "How times are written, such as %d/%m/%Y (default: as the file shows)"};
}

Field row_order(std::string& order) {
  return Field{"row_order", &order, "Which way rows of the same time run (default: as the file shows)"}
      .one_of("oldest-first newest-first");
}

Field max_bad_rows(std::optional<std::size_t>& count) {
  return Field{"max_bad_rows", &count, "Bad rows that a file may have (default: 5 or 1%)"}.range(0, 1e15);
}

template <class Split>
Fields test_choice(Split& split) {
  return {Field{"test_fraction", &split.test_fraction, "Test on this share, the newest"}.range(1e-9, 1),
          Field{"test_days", &split.test_days, "Test on so many last days"}.range(1e-9, 1e5).not_with(
              "test_fraction"),
          Field{"test_from", &split.test_from, "Test on all from this time on"}.not_with(
              "test_fraction test_days")};
}

template <class Options>
void visit_defaults(const char* name, const std::function<void(const char*, const Fields&)>& visit) {
  Options defaults;
  visit(name, fields_of(defaults));
}

// By flag. Only these are respelled, as a message may also quote another program's command.
const std::map<std::string, std::string, std::less<>>& keywords() {
  static const auto all = [] {
    // Those that Python has as arguments of its own.
    std::map<std::string, std::string, std::less<>> names{{"-o", "output"},
                                                          {"--from", "start_from"},
                                                          {"--set", "settings"},
                                                          {"--use-corrections", "use_corrections"},
                                                          {"--learning-rate", "learning_rate"},
                                                          {"--id-column", "item_columns['id']"},
                                                          {"--title-column", "item_columns['title']"},
                                                          {"--features", "item_columns['features']"},
                                                          {"--vector-column", "item_columns['vector']"},
                                                          {"--category-column", "item_columns['category']"}};
    for (const std::string& name : words_of("baselines batch dim embeddings epochs force grid items network "
                                            "output profile recipe report seed"))
      names.emplace("--" + name, name);
    for_each_group([&](const char*, const Fields& fields) {
      for (const Field& field : fields) names.emplace(field.name_in(Terms::kCommandLine), field.name);
    });
    return names;
  }();
  return all;
}

std::string respell(std::string_view message, std::string& first_option) {
  std::string result;
  while (!message.empty()) {
    const std::string_view word =
        message.substr(0, std::max<std::size_t>(message.find_first_of(" (),;:."), 1));
    message.remove_prefix(word.size());
    const auto found = result.empty() || result.back() == ' ' || result.back() == '(' ? keywords().find(word)
                                                                                      : keywords().end();
    result += found == keywords().end() ? std::string(word) : "`" + found->second + "`";
    if (found != keywords().end() && first_option.empty()) first_option = found->second;
  }
  return result;
}

}  // namespace

Fields fields_of(clicks::LogOptions& options) {
  return {
      Field{"format", &options.format, "A session a line, or an event a row (default: as the file shows)"}
          .one_of("lines events"),
      Field{"session", &options.session, "The session column, by name or by position from 1"},
      Field{"item", &options.item, "The item column"},
      Field{"time", &options.time, "The time column, or none to keep the order of the rows"},
      time_format(options.time_format),
      Field{"order", &options.order, "A column of numbers that orders clicks of the same time"},
      Field{"user", &options.user, "A column of users, whose clicks are cut into sessions"}.not_with(
          "session"),
      Field{"gap", &options.gap_minutes, "Minutes of silence that end a user's session"}.range(0.001, 1e8),
      Field{"type_column", &options.type, "The column of event types"},
      Field{"types", &options.types, "The event types to use, such as view,cart (default: all)"}
          .one_at_a_time(),
      Field{"min_count", &options.min_count, "Leave out items with fewer clicks"}.range(1, 1e9),
      max_bad_rows(options.max_bad_rows),
      Field{"copies", &options.copies,
            "Whether rows with the same session, item and time all count (default: as the data shows)"}
          .one_of("keep drop"),
      row_order(options.row_order),
      Field{"missing", &options.missing, "An id that stands for no item, session or user"}.one_at_a_time(),
      Field{"real", &options.real, "An id that only looks like a placeholder"}.one_at_a_time()};
}

Fields fields_of(clicks::SplitOptions& options) {
  return test_choice(options) +
         Fields{
             Field{"min_length", &options.min_length, "Leave out sessions with fewer clicks"}.range(1, 1e9),
             Field{"known_items", &options.known_items, "Leave out test clicks on items that training lacks"},
             Field{"train_fraction", &options.train_fraction,
                   "Train on this share of the examples, the newest"}
                 .range(1e-9, 1)};
}

Fields fields_of(sessions::ItemColumns& columns) {
  return {Field{"id", &columns.id, "The item table's id column, by name or position"}.on_command_line(
              "--id-column"),
          Field{"title", &columns.title, "Its title column"}.on_command_line("--title-column"),
          Field{"category", &columns.category, "Its category column"}.on_command_line("--category-column"),
          Field{"features", &columns.features,
                "The columns to learn from, such as title,brand or auto,weight or none (default: auto)"}
              .one_at_a_time(),
          Field{"vector", &columns.vector,
                "A column with your own vector of each item, or v for columns v0, v1 and so on"}
              .on_command_line("--vector-column")};
}

Fields fields_of(TripOptions& options) {
  return {Field{"trip", &options.trip, "The column of trip ids, by name or by position from 1"},
          Field{"edges", &options.edges, "The column of a matched trip's edges"},
          Field{"vehicle", &options.vehicle, "The column of vehicle ids, whose logs are cut into trips"},
          Field{"lon", &options.lon, "The column of longitudes"},
          Field{"lat", &options.lat, "The column of latitudes"},
          Field{"geometry", &options.geometry, "A column of lines, as WKT or [[lon, lat], ...]"},
          Field{"time", &options.time, "The column of times"},
          time_format(options.time_format),
          Field{"time_zone", &options.time_zone,
                "The fleet's, such as Europe/Lisbon, for hours and for times with no offset (default: the "
                "model's, or UTC)"}
              .checked_by([](const std::string& name) { static_cast<void>(table::TimeZone(name)); }),
          row_order(options.row_order),
          Field{"cut_minutes", &options.cut_minutes,
                "Cut GPS at stops and gaps this long (default: 10, and only without trip ids)"}
              .range(0.1, 1e9),
          max_bad_rows(options.max_bad_rows)};
}

Fields fields_of(TripSplitOptions& options) { return test_choice(options); }

Fields fields_of(Device& device) {
  return {Field{"device", &device.name, "Where to compute: on the processor, or on an NVIDIA GPU"}.one_of(
              "cpu cuda"),
          Field{"precision", &device.precision,
                "Of matrix products. auto trains in bf16 if the device has it, and answers queries in fp32"}
              .one_of("auto fp32 bf16")};
}

Field thread_field(std::optional<std::size_t>& threads) {
  return Field{"threads", &threads, "Threads to use (default: one for each core that the process may use)"}
      .range(1, 1024);
}

void for_each_group(const std::function<void(const char*, const Fields&)>& visit) {
  visit_defaults<clicks::LogOptions>("log", visit);
  visit_defaults<clicks::SplitOptions>("session split", visit);
  visit_defaults<sessions::ItemColumns>("item columns", visit);
  visit_defaults<TripOptions>("trips", visit);
  visit_defaults<TripSplitOptions>("trip split", visit);
  Device device;
  std::optional<std::size_t> threads;
  visit("compute", Fields{thread_field(threads)} + fields_of(device));
}

std::string with_keywords(std::string_view message) {
  std::string option;
  return respell(message, option);
}

RequestError with_keywords(const InputError& error) {
  const auto* typed = dynamic_cast<const RequestError*>(&error);
  std::string option = typed != nullptr ? typed->option() : "";
  const std::string message = respell(error.what(), option);
  return RequestError(typed != nullptr ? typed->kind() : RequestError::kBadValue, "{}", message)
      .about(option);
}

}  // namespace onward::queries
