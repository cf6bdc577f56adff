// onward_fuzz TARGET [libFuzzer's arguments], in a folder that it may write to. Its seeds go to ./corpus.
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"
#include "onward/base/error.h"
#include "onward/base/parallel.h"

namespace onward::fuzz {
namespace {

void (*run_target)(std::string_view) = nullptr;

void start(std::string_view name) {
  static const ThreadLimit alone(1);
  std::filesystem::create_directory("corpus");
  for (const std::vector<Target>& targets : {reader_targets(), model_targets()}) {
    for (const Target& target : targets) {
      if (target.name != name) continue;
      run_target = target.run;
      for (std::size_t i = 0; i < target.seeds.size(); ++i)
        write(fmt::format("corpus/seed-{}", i), target.seeds[i]);
    }
  }
  require(run_target != nullptr, "the first argument names a target");
}

}  // namespace

std::string write(const std::string& name, std::string_view content) {
  std::filesystem::remove(name);  // ext4 would flush a file that is overwritten.
  std::ofstream(name, std::ios::binary) << content;
  return name;
}

std::size_t take_number(std::string_view& input, std::size_t bytes) {
  std::size_t number = 0;
  input.remove_prefix(input.copy(reinterpret_cast<char*>(&number), bytes));
  return number;
}

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(fmt::format("it does not hold that {}", what));
}

}  // namespace onward::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  onward::fuzz::start(*argc > 1 ? (*argv)[1] : "");
  (*argv)[1] = (*argv)[0];
  ++*argv;
  --*argc;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    onward::fuzz::run_target({reinterpret_cast<const char*>(data), size});
  } catch (const onward::InputError&) {
    // Refusing bad input is what should happen.
  }
  return 0;
}
