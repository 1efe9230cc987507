# An installation needs only the system's C library, and can be moved. Its components are `server`,
# `trainer` and `postgres`.
cmake_path(GET COGD_INITDB PARENT_PATH postgres_bin)
cmake_path(GET postgres_bin PARENT_PATH toolchain)
set(not_system PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|mvec|pthread|resolv|rt|util)[.]so")
install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()" ALL_COMPONENTS)
set(root "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}")

function(install_with_libraries program component)
  install(TARGETS ${program} COMPONENT ${component} RUNTIME_DEPENDENCY_SET of_${component})
  install(RUNTIME_DEPENDENCY_SET of_${component} DESTINATION lib/cogd COMPONENT ${component}
          ${not_system})
  # The compiler has added the toolchain's folder to the run path.
  install(CODE "file(RPATH_SET FILE \"${root}/bin/${program}\" NEW_RPATH ${CMAKE_INSTALL_RPATH})"
          COMPONENT ${component})
endfunction()

install_with_libraries(cogd server)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/proto/cogd DESTINATION share/cogd/proto COMPONENT server)
install(DIRECTORY ../docs ../ops DESTINATION share/cogd COMPONENT server)
install(FILES ../LICENSE ../README.md DESTINATION share/cogd COMPONENT server)

install_with_libraries(cogd-train trainer)
# MKL loads one of these for the processor that it finds.
file(GLOB kernels ${toolchain}/lib/libmkl_*.so.*)
list(FILTER kernels INCLUDE REGEX "libmkl_(avx|def|mc|vml)")
install(FILES ${kernels} DESTINATION lib/cogd COMPONENT trainer)

# Postgres finds its parts by their place beside its programs.
set(postgres ${COGD_POSTGRES_DESTINATION})
foreach(program initdb pg_dump pg_restore postgres)
  add_executable(Postgres::${program} IMPORTED)
  set_target_properties(Postgres::${program} PROPERTIES IMPORTED_LOCATION ${postgres_bin}/${program})
  install(IMPORTED_RUNTIME_ARTIFACTS Postgres::${program} RUNTIME_DEPENDENCY_SET of_postgres
          DESTINATION ${postgres}/bin COMPONENT postgres)
endforeach()
install(RUNTIME_DEPENDENCY_SET of_postgres DESTINATION ${postgres}/lib COMPONENT postgres
        ${not_system})
install(FILES ${toolchain}/lib/dict_snowball.so ${toolchain}/lib/plpgsql.so
        DESTINATION ${postgres}/lib COMPONENT postgres)
file(GLOB catalog ${toolchain}/share/*.bki ${toolchain}/share/*.sample ${toolchain}/share/*.sql
                  ${toolchain}/share/sql_features.txt)
install(FILES ${catalog} DESTINATION ${postgres}/share COMPONENT postgres)
install(DIRECTORY ${toolchain}/share/timezonesets ${toolchain}/share/tsearch_data
        DESTINATION ${postgres}/share COMPONENT postgres)
file(GLOB language ${toolchain}/share/extension/plpgsql*)
install(FILES ${language} DESTINATION ${postgres}/share/extension COMPONENT postgres)

# All but its time zones, whose folder is compiled in. The system's takes that one's place, padded
# with slashes to the same length.
string(REGEX REPLACE "." "/" padding ${toolchain})
string(SUBSTRING ${padding} 4 -1 padding)
install(CODE "
  set(bin \"${root}/${postgres}/bin\")
  execute_process(COMMAND sed -i \"s|${toolchain}/share/zoneinfo|/usr${padding}/share/zoneinfo|\"
                          \${bin}/initdb \${bin}/postgres COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT postgres)

file(GLOB packages ${toolchain}/conda-meta/*.json)
foreach(package IN LISTS packages)
  file(READ ${package} record)
  string(JSON unpacked GET "${record}" extracted_package_dir)
  cmake_path(GET package STEM LAST_ONLY name)
  install(DIRECTORY ${unpacked}/info/licenses/ DESTINATION share/cogd/licenses/${name}
          COMPONENT server OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME cogd-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
