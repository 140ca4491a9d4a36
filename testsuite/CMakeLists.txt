find_package(PkgConfig REQUIRED)
pkg_check_modules(MCA_CHECK REQUIRED IMPORTED_TARGET check)

# Each unit/NAME_test.c defines `NAME_suite`.
file(GLOB suites CONFIGURE_DEPENDS unit/*_test.c)
list(TRANSFORM suites REPLACE "^.*/([a-z0-9_]+)_test\\.c$" "MCA_SUITE(\\1)\n")
string(JOIN "" suites ${suites})
file(CONFIGURE OUTPUT suites.def CONTENT "${suites}")

file(GLOB sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${sources})
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(unit-tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(unit-tests PRIVATE MCA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit-tests PRIVATE
  mca_bench mca_plugin_support mca_analyzer PkgConfig::MCA_CHECK)
add_test(NAME unit COMMAND unit-tests)

find_program(MCA_FILECHECK FileCheck HINTS /usr/lib/llvm-22/bin REQUIRED)
find_program(MCA_LIT lit HINTS /usr/lib/llvm-22/bin REQUIRED)
get_filename_component(MCA_LLVM_BIN ${MCA_FILECHECK} DIRECTORY)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
foreach(suite compile cli accuracy)
  add_test(NAME ${suite} COMMAND ${MCA_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/${suite})
endforeach()
if(MCA_SANITIZE)
  # ASan guesses the bounds of a loaded library's thread-local data, and crashes when it is wrong.
  set_tests_properties(unit compile cli accuracy PROPERTIES
    ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)
endif()
