#include "onward/cli/command.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <thread>

#include "onward/base/error.h"
#include "onward/base/file_kind.h"
#include "onward/base/parallel.h"
#include "onward/base/request_error.h"
#include "onward/cli/job.h"
#include "onward/cli/terminal.h"
#include "onward/queries/options.h"

namespace onward::cli {
namespace {

constexpr int kFailure = 1, kBadInput = 2;

// Of whichever command runs.
std::optional<std::size_t> thread_option;

int report(int status, const std::string& message) {
  note("error: " + message);
  if (!job().leads()) {
    // Most errors meet every rank. Then the leader tells of it once, and ends the job during this wait.
    std::this_thread::sleep_for(std::chrono::seconds(3));
    std::fprintf(stderr, "error on rank %zu: %s\n", job().mine(), printable(message).c_str());
  }
  job().leave(status);
  return status;
}

// A setting may be given as --learning-rate or with --set learning_rate, and is named as it was given.
std::string as_typed(const RequestError& error, std::span<char*> words) {
  std::string message = error.what(), flag = "--" + error.option();
  std::ranges::replace(flag, '_', '-');
  const auto is_flag = [&](std::string_view word) { return word.substr(0, word.find('=')) == flag; };
  if (error.option().empty() || !message.starts_with(error.option() + ' ') ||
      std::ranges::none_of(words, is_flag))
    return message;
  return message.replace(0, error.option().size(), flag);
}

void flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
}

// How the help marks a named list that takes several words.
const std::string kListType = "LIST";

bool is_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

// A command's words, with the places of those that follow a list's first value, as B does in `--block A B`.
struct Words {
  Words(const CLI::App& command, const std::vector<std::string>& words, std::size_t first) {
    const CLI::Option* list = nullptr;
    for (std::size_t i = first; i < words.size(); ++i) {
      if (words[i] == "--") {
        arguments += words.size() - i - 1;
        break;
      }
      if (!is_option(words[i])) {
        if (list != nullptr && is_model_file(words[i])) list = nullptr;
        list != nullptr ? void(trailing[i] = list) : void(++arguments);
        continue;
      }
      const std::size_t equals = words[i].find('=');
      const CLI::Option* option = command.get_option_no_throw(words[i].substr(0, equals));
      list = option != nullptr && option->get_type_name() == kListType ? option : nullptr;
      if (option == nullptr) continue;
      excluded.merge(option->get_excludes());
      const bool takes_next = option->get_items_expected_max() > 0 && equals == std::string::npos;
      if (list != nullptr && (!takes_next || !lists.insert(list).second)) given_singly.insert(list);
      if (!takes_next || ++i == words.size()) continue;
      // As when a shell variable is empty.
      if (list != nullptr && words[i].starts_with("--") && command.get_option_no_throw(words[i]) != nullptr)
        throw InputError("{} needs a value before {}", list->get_name(), words[i]);
    }
  }

  std::map<std::size_t, const CLI::Option*> trailing;
  std::size_t arguments = 0;  // The other words that belong to no option.
  std::set<CLI::Option*> excluded;
  std::set<const CLI::Option*> lists, given_singly;  // The latter are repeated, or written as --block=A.
};

// Writes `--block A B` as `--block A --block B`, if the command has its arguments without B. If it needs
// every such word, they stay arguments. Anything between could be meant either way.
std::vector<std::string> spell_out_lists(const CLI::App& app, std::vector<std::string> words) {
  const CLI::App* command = &app;
  std::size_t first = 0;
  for (; first < words.size(); ++first) {
    const auto named =
        command->get_subcommands([&](const CLI::App* c) { return c->check_name(words[first]); });
    if (named.empty()) break;
    command = named.front();
  }
  const Words found(*command, words, first);
  const auto wanted = command->get_options([&](const CLI::Option* option) {
    return option->get_positional() && std::ranges::count(found.excluded, option) == 0;
  });
  const std::size_t required = std::ranges::count_if(wanted, &CLI::Option::get_required);
  if (found.trailing.empty() || found.arguments + found.trailing.size() <= required) return words;
  if (found.arguments < wanted.size()) {
    const auto is_argument = [&](const auto& word) { return found.given_singly.contains(word.second); };
    if (std::ranges::all_of(found.trailing, is_argument)) return words;
    const auto& [place, list] = *std::ranges::find_if_not(found.trailing, is_argument);
    throw InputError(
        "'{0}' could belong to {1} or to {2}; put {2} before {1}, or write each value as {1}=VALUE",
        words[place], list->get_name(), wanted[found.arguments]->get_name());
  }
  for (auto word = found.trailing.rbegin(); word != found.trailing.rend(); ++word)
    words.insert(words.begin() + word->first, word->second->get_name());
  return words;
}

// Answers --help and --version too.
void parse_and_run(CLI::App& app, int argc, char** argv) {
  try {
    const std::vector<std::string> words = spell_out_lists(app, {argv + 1, argv + argc});
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::RequiredError&) {
    const CLI::App* named = &app;
    while (!named->get_subcommands().empty()) named = named->get_subcommands().front();
    std::string choices;
    for (const CLI::App* command : named->get_subcommands({}))
      choices += (choices.empty() ? "" : ", ") + command->get_name();
    if (choices.empty()) throw;
    throw InputError("after '{}' comes one of: {} (see --help)", named->get_name(), choices);
  }
  flush_output();
}

// Ranks on one machine share its cores, which mpirun's own binding does not always see to.
std::size_t default_threads() {
  if (job().on_this_machine() == 1) return thread_count();
  return std::clamp<std::size_t>(std::thread::hardware_concurrency() / job().on_this_machine(), 1,
                                 thread_count());
}

bool writes_to_standard_output(const CLI::App& command) {
  const CLI::Option* output = command.get_option_no_throw("--output");
  return output != nullptr && *output &&
         std::set<std::string>{"/dev/stdout", "/dev/fd/1"}.contains(output->as<std::string>());
}

// A word that is no number stays text, for the field to refuse.
Json value_for(const queries::Field& field, const CLI::results_t& words) {
  if (field.is<queries::Ids>()) return words;
  const std::string& word = words.back();
  if (field.is<bool>()) return CLI::detail::to_flag_value(word) > 0;
  if (field.is<std::string>()) return word;
  const char* end = word.data() + word.size();
  if (std::size_t whole = 0;
      !word.empty() && std::from_chars(word.data(), end, whole) == std::from_chars_result{end, {}})
    return whole;
  double number = 0;
  return CLI::detail::lexical_cast(word, number) ? Json(number) : Json(word);
}

// As the help shows it.
std::string type_of(const queries::Field& field) {
  if (field.is<queries::Ids>()) return field.is_one_at_a_time ? "TEXT" : kListType;
  if (*field.choices != 0) return fmt::format("{{{}}}", CLI::detail::join(queries::words_of(field.choices)));
  if (field.is<std::string>()) return "TEXT";
  const char* type = field.is<double>() ? "FLOAT" : "UINT";
  return field.most == queries::Field::kUnlimited
             ? type
             : fmt::format("{}:from {} to {}", type, field.least, field.most);
}

}  // namespace

Option& Option::required(bool is_so) {
  option_->required(is_so);
  return *this;
}

Option& Option::choices(const std::vector<std::string>& allowed) {
  option_->check(CLI::IsMember(allowed));
  return *this;
}

Option& Option::range(double least, double most) {
  const std::string bounds = fmt::format("from {} to {}", least, most);
  option_->check(
      [=](const std::string& text) {
        double value = 0;
        const bool good = CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
        return good ? "" : fmt::format("{} is not a number {}", text, bounds);
      },
      bounds);
  return *this;
}

Option& Option::one_value_at_a_time() {
  option_->type_name("TEXT");
  return *this;
}

Option& Option::needs(const Option& other) {
  option_->needs(other.option_);
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

bool Option::is_given() const { return option_->count() > 0; }

Command Command::group(const std::string& name, const std::string& description) {
  return Command(app_->add_subcommand(name, description)->require_subcommand(1));
}

Command Command::command(const std::string& name, const std::string& description) {
  return Command(app_->add_subcommand(name, description)->require_subcommand(0, 0));
}

template <class T>
Option Command::option(const std::string& names, T& value, const std::string& help) {
  CLI::Option* option = nullptr;
  if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    option = app_->add_option(names, value, help)->allow_extra_args(names.front() != '-');
    if (names.front() == '-') option->type_name(kListType);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    option = app_->add_option(names, value, help)->capture_default_str();
  } else {
    using Value = typename T::value_type;
    const auto store = [&value](const Value& given) { value = given; };
    option = app_->add_option_function<Value>(names, store, help);
  }
  if constexpr (std::is_same_v<T, std::size_t> || std::is_same_v<T, std::optional<std::size_t>>) {
    // CLI11 would wrap it round to a huge number.
    option->check([](const std::string& text) { return text.starts_with('-') ? text + " is negative" : ""; });
  }
  return Option(option);
}

template Option Command::option(const std::string&, std::string&, const std::string&);
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&);
template Option Command::option(const std::string&, std::size_t&, const std::string&);
template Option Command::option(const std::string&, double&, const std::string&);
template Option Command::option(const std::string&, std::optional<std::size_t>&, const std::string&);
template Option Command::option(const std::string&, std::optional<double>&, const std::string&);

Option Command::flag(const std::string& names, bool& value, const std::string& help) {
  return Option(app_->add_flag(names, value, help));
}

std::vector<Option> Command::options(const queries::Fields& fields) {
  constexpr queries::Terms kTerms = queries::Terms::kCommandLine;
  std::vector<Option> added;
  for (const queries::Field& field : fields) {
    const std::string names = field.flag != nullptr ? field.flag : field.name_in(kTerms);
    const auto store = [field](const CLI::results_t& words) {
      assign(field, value_for(field, words), kTerms);
      return true;
    };
    CLI::Option* option = app_->add_option(names, store, field.help);
    const Json first = value_of(field);
    if (field.is<bool>()) {
      option->expected(0)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    } else {
      option->type_name(type_of(field))->default_str(first.empty() ? "" : for_people(first));
    }
    const bool is_list = field.is<queries::Ids>();
    if (is_list) option->expected(1, -1)->allow_extra_args(option->get_positional());
    // No words are an empty list.
    option->required(field.is_required && !(is_list && field.least == 0));
    for (const std::string& rival : queries::words_of(field.rivals))
      option->excludes(field_named(fields, rival, queries::Terms::kJson).name_in(kTerms));
    added.emplace_back(option);
  }
  return added;
}

Option Command::find(const std::string& name) const { return Option(app_->get_option(name)); }

void Command::threads_option() { options({queries::thread_field(thread_option)}); }

void Command::action(std::function<Json()> run, Printer printer, Processes processes) {
  const CLI::Option* json = app_->add_flag("--json")->description("Print the result as one JSON object");
  app_->callback([app = app_, json, processes, run = std::move(run), printer = std::move(printer)] {
    if (processes == Processes::kMany) join_job();
    const ThreadLimit limit(std::exchange(thread_option, {}).value_or(default_threads()));
    const Json result = run();
    if (!job().leads()) return;
    // The summary would spoil the file, or overwrite its start.
    if (writes_to_standard_output(*app)) ::dup2(STDERR_FILENO, STDOUT_FILENO);
    if (*json) {
      fmt::print("{}\n", result.dump(-1, ' ', false, Json::error_handler_t::replace));
    } else {
      printer(result);
    }
  });
}

int run_program(int argc, char** argv, const std::function<void(Command)>& add_commands) {
  CLI::App app("Onward learns where a path goes next: the next item of a session, the next road of a trip.",
               "onward");
  // Past `ulimit -f`, a write then fails as on a full disk, and does not kill the program.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    app.require_subcommand(1)->set_version_flag("--version", ONWARD_VERSION);
    add_commands(Command(&app));
    parse_and_run(app, argc, argv);
    job().leave(0);
    return 0;
  } catch (const CLI::ParseError& error) {
    return report(kBadInput, fmt::format("{} (see --help)", error.what()));
  } catch (const RequestError& error) {
    return report(kBadInput, as_typed(error, {argv, argv + argc}));
  } catch (const InputError& error) {
    return report(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return report(kFailure, "out of memory");
  } catch (const std::exception& error) {
    return report(kFailure, error.what());
  }
}

}  // namespace onward::cli
