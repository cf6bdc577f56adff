#pragma once

#include <string>

namespace onward {

struct Backend;

// Where and how to compute, in the user's words.
struct Device {
  std::string name = "cpu";        // cpu or cuda
  std::string precision = "auto";  // auto, fp32 or bf16
};

// With "auto", training takes bf16 where the device has it. Queries stay in fp32, which costs them
// little and gives the same answers on every machine.
enum class Work { kTraining, kQueries };

// Back ends live as long as the program.
const Backend& backend_for(const Device& device, Work work);

}  // namespace onward
