find_package(dnnl REQUIRED)
find_package(hwy REQUIRED)

onward_layer(backend PUBLIC onward_base PRIVATE DNNL::dnnl hwy::hwy ${CMAKE_DL_LIBS})
target_compile_definitions(onward_backend PRIVATE ONWARD_BACKEND)
# Old x86 sets are not worth their build time, and SVE vectors cannot be members of a struct.
target_compile_definitions(
  onward_backend PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_options(onward_backend PRIVATE -ffp-contract=fast)
# Highway compiles a file for each instruction set by including it again, so its files cannot be joined.
file(GLOB cpu_sources cpu/*.cpp)
set_source_files_properties(${cpu_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
