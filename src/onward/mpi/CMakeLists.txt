# A module of its own, which the command opens only under mpirun. So no other run needs MPI, or loads it.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_FOUND)
  return()
endif()

add_library(onward_mpi MODULE mpi_ranks.cpp)
set_target_properties(onward_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(onward_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(onward_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(onward_mpi PRIVATE MPI::MPI_C)
set_property(GLOBAL APPEND PROPERTY ONWARD_MODULES onward_mpi)
