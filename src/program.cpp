#include "onward/cli/main.h"

int main(int argc, char** argv) { return onward::cli::main(argc, argv); }
