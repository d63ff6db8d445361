# tetspring's side of bench/run, which builds it on demand. The tests need it too.
file(GLOB driver CONFIGURE_DEPENDS bench/*.c)
add_executable(bench_driver ${driver})
target_include_directories(bench_driver PRIVATE .)
target_link_libraries(bench_driver PRIVATE tetspring)
if(NOT TETSPRING_TESTS)
  set_target_properties(bench_driver PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_executable(bench_rays EXCLUDE_FROM_ALL bench/picking/rays.c)
target_link_libraries(bench_rays PRIVATE tetspring)

add_executable(bench_drape EXCLUDE_FROM_ALL bench/contact/drape.c tests/support/crossings.c)
target_include_directories(bench_drape PRIVATE tests)
target_link_libraries(bench_drape PRIVATE tetspring)
