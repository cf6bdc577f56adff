#pragma once

#include <string>
#include <string_view>
#include <vector>

// A target may throw InputError. Anything else that it throws is a finding, as is a sanitizer's report.
namespace onward::fuzz {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  std::vector<std::string> seeds;
};

std::vector<Target> reader_targets();
std::vector<Target> model_targets();

// Writes a file in the working folder, and returns its name.
std::string write(const std::string& name, std::string_view content);

// Takes so many bytes as a number, or fewer at the end.
std::size_t take_number(std::string_view& input, std::size_t bytes = 1);

void require(bool holds, const char* what);

}  // namespace onward::fuzz
