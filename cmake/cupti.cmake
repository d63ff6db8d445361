# NVIDIA's counters need CUPTI's headers to build. Its library is loaded at run time, so the program runs without it.
option(TETSPRING_CUPTI "Read NVIDIA's hardware counters, if the CUDA toolkit is found" ON)
target_link_libraries(tetspring PUBLIC ${CMAKE_DL_LIBS})
if(NOT TETSPRING_CUPTI)
  return()
endif()

set(toolkits ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda /opt/cuda)
find_path(CUDA_HEADERS cuda.h HINTS ${toolkits} PATH_SUFFIXES include)
find_path(CUPTI_HEADERS cupti_pmsampling.h HINTS ${toolkits} PATH_SUFFIXES include extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti HINTS ${toolkits} PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)
if(NOT CUDA_HEADERS OR NOT CUPTI_HEADERS OR NOT CUPTI_LIBRARY)
  message(STATUS "CUPTI was not found: profiles on NVIDIA will use the model alone")
  return()
endif()

# cupti_profiler_host.h includes C++'s <string> and uses nothing of it, so C gets an empty one.
file(CONFIGURE OUTPUT cupti/string CONTENT "")
get_filename_component(folder ${CUPTI_LIBRARY} DIRECTORY)
set(cupti_options -idirafter${CUPTI_HEADERS} -idirafter${CUDA_HEADERS} -idirafter${PROJECT_BINARY_DIR}/cupti
            "-DTS_CUPTI_FOLDER=\"${folder}\"")
set_source_files_properties(src/profile/cupti.c src/profile/cupti_metrics.c PROPERTIES COMPILE_OPTIONS "${cupti_options}")
if(TETSPRING_TESTS)
  cmake_language(DEFER CALL set_source_files_properties tests/profile/test_counters.c DIRECTORY tests
                 PROPERTIES COMPILE_OPTIONS "${cupti_options}")
endif()
