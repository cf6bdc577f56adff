#pragma once

namespace onward::cli {

// The whole `onward` command, for the program and for the Python package. Returns the exit status.
int main(int argc, char** argv);

}  // namespace onward::cli
