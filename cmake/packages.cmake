# Names the command that installs the missing system packages, before CMake stumbles over the first of them.
# It only warns, since the libraries may have come from elsewhere.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/install-packages --print build ${ONWARD_PACKAGES}
                OUTPUT_VARIABLE install_command)
if(install_command)
  message(WARNING "System packages are missing. Install them with:\n  ${install_command}")
endif()
