find_package(BZip2 REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(cctz_library cctz REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

onward_layer(table PUBLIC onward_base
             PRIVATE ${cctz_library} BZip2::BZip2 Iconv::Iconv PkgConfig::utf8proc PkgConfig::zstd
                     simdjson::simdjson ZLIB::ZLIB)
