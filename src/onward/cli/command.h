#pragma once

#include <functional>
#include <string>
#include <vector>

#include "onward/cli/printing.h"
#include "onward/queries/field.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// The part of CLI11 that the commands use. CLI11 takes long to compile, so only command.cpp includes it.
namespace onward::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required(bool is_so = true);
  Option& choices(const std::vector<std::string>& allowed);
  Option& range(double least, double most);
  // For a list whose values cannot be mistaken for arguments: the words after its first value are not its
  // own.
  Option& one_value_at_a_time();
  Option& needs(const Option& other);
  Option& excludes(const Option& other);

  bool is_given() const;

 private:
  CLI::Option* option_;
};

// Whether the processes that mpirun starts do a command together, or each on its own.
enum class Processes { kOne, kMany };

class Command {
 public:
  explicit Command(CLI::App* app) : app_(app) {}

  // A command that only holds others, such as `sessions`.
  Command group(const std::string& name, const std::string& description);
  Command command(const std::string& name, const std::string& description);

  // A name without dashes is positional. A named list may be repeated, and takes the words that follow it.
  // command.cpp lists the types of T.
  template <class T>
  Option option(const std::string& names, T& value, const std::string& help);
  Option flag(const std::string& names, bool& value, const std::string& help);

  // An option for each field. What they point to must outlive the parse.
  std::vector<Option> options(const queries::Fields& fields);
  // One that was added, such as "--from".
  Option find(const std::string& name) const;

  // Adds --threads, which limits the threads of the action.
  void threads_option();

  // Sets what the command does, and adds --json, which prints the result in place of `printer`.
  void action(std::function<Json()> run, Printer printer = print_fields,
              Processes processes = Processes::kOne);

 private:
  CLI::App* app_;
};

// Runs the command that the arguments name, and returns the exit status.
int run_program(int argc, char** argv, const std::function<void(Command)>& add_commands);

}  // namespace onward::cli
