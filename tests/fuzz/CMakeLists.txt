# Only scripts/sanitize builds this. It is declared in every build so that clang-tidy knows its flags.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(onward_fuzz EXCLUDE_FROM_ALL ${sources})
target_link_libraries(onward_fuzz PRIVATE onward_test_support)
target_link_options(onward_fuzz PRIVATE -fsanitize=fuzzer)

if(ONWARD_FUZZ)
  # The fuzzer is steered by the code that reads, and not by the kernels or the tests.
  foreach(layer IN ITEMS table clicks store network maps match sessions routes queries server)
    target_compile_options(onward_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  # With UBSan's checks, the inlined SIMD kernels take ten times as long to compile.
  target_compile_options(onward_backend PRIVATE -fno-sanitize=undefined)
endif()
