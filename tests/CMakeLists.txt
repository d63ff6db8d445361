# Each tests/AREA/test_NAME.c is one cmocka program, named AREA_NAME. Each tests/AREA/test_NAME.py is one unittest file.
# A name that ends in _oclgrind runs under Oclgrind; one that ends in _full is slow, and has the label `full`.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(under_oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ..)
target_link_libraries(test_support PUBLIC tetspring PkgConfig::CMOCKA)

# These spend most of their time in a compiler. They wait for `scripts/test --full`, but CI runs them too.
set(compile_bound bench_contest contact_cloth device_self_test install_install joints_links physics_examples
    physics_properties physics_rounding solver_bits solver_oclgrind solver_paths)

function(add_project_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TETSPRING=${PROJECT_BINARY_DIR}/tetspring")
  if(name MATCHES "_full$")
    set_tests_properties(${name} PROPERTIES LABELS full)
  elseif(name IN_LIST compile_bound)
    set_tests_properties(${name} PROPERTIES LABELS "full;compile_bound" TIMEOUT 1800)
  else()
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  endif()
endfunction()

file(GLOB files CONFIGURE_DEPENDS */test_*.c */test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/([^/]+)/test_([^/]+)\\.[a-z]+$" "\\1_\\2" name "${file}")
  if(file MATCHES "\\.c$")
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE test_support)
    set(command $<TARGET_FILE:${name}>)
  else()
    set(command /usr/bin/python3 ${file})
  endif()
  if(name MATCHES "_oclgrind$")
    list(PREPEND command ${under_oclgrind})
  endif()
  add_project_test(${name} ${command})
endforeach()

add_executable(racing_kernel device/racing_kernel.c)
target_link_libraries(racing_kernel PRIVATE tetspring)
add_project_test(oclgrind_fails_a_race sh -c "\"$0\" \"$1\" || echo status $?" ${under_oclgrind} $<TARGET_FILE:racing_kernel>)
set_tests_properties(oclgrind_fails_a_race PROPERTIES PASS_REGULAR_EXPRESSION "data race.*status 1")

add_executable(write_digests device/write_digests.c)
target_link_libraries(write_digests PRIVATE tetspring)

file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
foreach(file IN LISTS examples)
  get_filename_component(name ${file} NAME_WE)
  add_executable(example_${name} ${file})
  target_link_libraries(example_${name} PRIVATE tetspring)
  add_project_test(example_${name} $<TARGET_FILE:example_${name}>)
endforeach()
