# What `cmake --install` and `cpack` deliver. The installed tree can be moved.
include(cmake/shared.cmake)
if(SKBUILD)
  return()
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(
  OUTPUT tetspring.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:tetspring_cli> -DVERSION=${PROJECT_VERSION} -P
          ${PROJECT_SOURCE_DIR}/cmake/manual.cmake
  DEPENDS tetspring_cli cmake/manual.cmake cmake/tetspring.1.in
  VERBATIM)
add_custom_target(manual ALL DEPENDS tetspring.1)

install(TARGETS tetspring_cli)
install(TARGETS tetspring_shared EXPORT tetspring INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src/tetspring.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/tetspring.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY examples meshes DESTINATION ${CMAKE_INSTALL_DATADIR}/tetspring PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tetspring)
install(EXPORT tetspring NAMESPACE tetspring:: FILE tetspringConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tetspringConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tetspringConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tetspring.pc.in tetspring.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tetspring.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tetspring authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tetrahedral spring-mass simulator for cloth and soft bodies")
set(CPACK_PACKAGE_DESCRIPTION "The program, its C library and header, and example scenes. It runs on GPUs and CPUs\nthrough OpenCL.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, tetgen")
include(CPack)
