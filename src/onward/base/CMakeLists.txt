find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

onward_layer(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json
             PRIVATE OpenMP::OpenMP_CXX PkgConfig::xxhash Threads::Threads)
