include(importer/importer.cmake)

# What build systems use, in the build folder and installed.
option(MCA_INSTALL "Install gcc-mca along with this project" ${MCA_TOP_LEVEL})

# Under FetchContent, the names that find_package(mca) gives.
add_library(mca_marks INTERFACE)
target_include_directories(mca_marks INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(mca_marks PROPERTIES EXPORT_NAME marks)
set_target_properties(mca_plugin PROPERTIES EXPORT_NAME plugin)
add_executable(mca::mca ALIAS mca)
add_library(mca::marks ALIAS mca_marks)
add_library(mca::plugin ALIAS mca_plugin)
add_library(mca::libmca ALIAS libmca)
include(cmake/mca-gate.cmake)

include(packaging/specs.cmake)
mca_write_specs(${PROJECT_BINARY_DIR}/mca ${PROJECT_BINARY_DIR}/mca.specs)

if(MCA_INSTALL)
  include(packaging/install.cmake)
  include(packaging/deb.cmake)
endif()
