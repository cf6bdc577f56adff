# A module of its own, which is opened only for the device cuda. So no other run needs CUDA, or loads it.
if(NOT ONWARD_CUDA)
  return()
endif()
find_package(CUDAToolkit 12 QUIET)
include(CheckLanguage)
if(CUDAToolkit_FOUND)
  check_language(CUDA)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CMAKE_CUDA_COMPILER)
  return()
endif()

# Ampere and Hopper. The driver compiles the latter's PTX for newer GPUs.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
enable_language(CUDA)

add_library(onward_cuda MODULE driver.cu)
set_target_properties(onward_cuda PROPERTIES CUDA_STANDARD 20 UNITY_BUILD OFF COMPILE_OPTIONS ""
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_options(onward_cuda PRIVATE --use_fast_math --expt-relaxed-constexpr)
target_include_directories(onward_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(onward_cuda PRIVATE CUDA::cublasLt)
set_property(GLOBAL APPEND PROPERTY ONWARD_MODULES onward_cuda)
