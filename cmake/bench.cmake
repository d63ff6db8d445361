# tetspring's side of bench/run, which builds it on demand. The tests need it too.
file(GLOB driver CONFIGURE_DEPENDS bench/*.c)
add_executable(bench_driver ${driver})
target_include_directories(bench_driver PRIVATE .)
target_link_libraries(bench_driver PRIVATE tetspring)
if(NOT TETSPRING_TESTS)
  set_target_properties(bench_driver PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
