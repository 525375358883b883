# What `cmake --install` and CPack deliver. An installed tree works wherever it is put.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(HOTGLASS_COMMAND)
  install(TARGETS hotglass_command)
  configure_file(man/hotglass.1.in hotglass.1 @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/hotglass.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(TARGETS hotglass_shared hotglass_static hotglass_engine_api EXPORT hotglass
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hotglass TYPE INCLUDE)

# find_package(hotglass)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hotglass)
install(EXPORT hotglass NAMESPACE hotglass:: FILE hotglassConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hotglassConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hotglassConfigVersion.cmake DESTINATION ${package_folder})

# pkg-config. Paths are relative to the .pc file, as the prefix can change after configuring.
foreach(folder LIBDIR INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder}
             BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_${folder})
endforeach()
get_target_property(pc_system_libraries hotglass_static INTERFACE_LINK_LIBRARIES)
list(TRANSFORM pc_system_libraries PREPEND -l)
list(JOIN pc_system_libraries " " pc_system_libraries)
foreach(name hotglass hotglass-shared hotglass-engine)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Hotglass project")
  set(CPACK_PACKAGE_DESCRIPTION "One engine runs Forth, Brainfuck, omega and formulas.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # These are loaded on first use, so dpkg-shlibdeps cannot see them.
  set(x64_disassembler libzydis4.0)
  set(arm64_disassembler libcapstone4)
  set(loaded_libraries libedit2 ${${HOTGLASS_BACKEND}_disassembler})
  list(JOIN loaded_libraries ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  include(CPack)
endif()
