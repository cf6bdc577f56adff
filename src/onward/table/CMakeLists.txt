find_package(BZip2 REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(csv_library csv REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

onward_layer(table PUBLIC onward_base
             PRIVATE ${csv_library} BZip2::BZip2 Iconv::Iconv PkgConfig::zstd simdjson::simdjson ZLIB::ZLIB)
