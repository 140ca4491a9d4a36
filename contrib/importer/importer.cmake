# What the importers ask of the decoders. The tests of AArch64, POWER and LoongArch use the first.
add_executable(describe-forms importer/describe_forms.c importer/tool_main.c)
add_executable(x86-forms EXCLUDE_FROM_ALL importer/x86_forms.c importer/tool_main.c)
target_link_libraries(describe-forms PRIVATE mca_analyzer)
target_link_libraries(x86-forms PRIVATE mca_analyzer)
if(NOT MCA_TESTS)
  set_target_properties(describe-forms PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
