# An installation needs only the system's C library, and can be moved. Its components are `server`,
# `trainer` and `postgres`.
cmake_path(GET COGD_INITDB PARENT_PATH postgres_bin)
cmake_path(GET postgres_bin PARENT_PATH toolchain)
set(not_system PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|mvec|pthread|resolv|rt|util)[.]so")
install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()" ALL_COMPONENTS)
set(root "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}")
install(SCRIPT compiled_paths.cmake ALL_COMPONENTS)

# Where conda unpacked the package that `record_file` describes.
function(find_download record_file result)
  file(READ ${record_file} record)
  string(JSON folder GET "${record}" extracted_package_dir)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# Further arguments go to each of the steps.
function(install_with_libraries program component)
  set(part COMPONENT ${component} ${ARGN})
  install(TARGETS ${program} RUNTIME_DEPENDENCY_SET of_${component} ${part})
  install(RUNTIME_DEPENDENCY_SET of_${component} DESTINATION lib/cogd ${part} ${not_system})
  install(CODE "forget_toolchain(\"${toolchain}\" \"${root}/lib/cogd\")" ${part})
  # The compiler has added the toolchain's folder to the run path.
  install(CODE "file(RPATH_SET FILE \"${root}/bin/${program}\" NEW_RPATH ${CMAKE_INSTALL_RPATH})"
          ${part})
endfunction()

install_with_libraries(cogd server)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/proto/cogd DESTINATION share/cogd/proto COMPONENT server)
install(DIRECTORY ../docs ../examples ../ops DESTINATION share/cogd COMPONENT server)
install(DIRECTORY ../clients/python DESTINATION share/cogd/clients COMPONENT server
        REGEX "/(tests|__pycache__|v1|python.yml)$" EXCLUDE)
install(FILES ../CHANGELOG.md ../LICENSE ../README.md DESTINATION share/cogd COMPONENT server)

install(TARGETS cogd-networks DESTINATION lib/cogd COMPONENT trainer RUNTIME_DEPENDENCY_SET of_trainer)
install(CODE "file(RPATH_SET FILE \"${root}/lib/cogd/cogd-networks.so\" NEW_RPATH $ORIGIN)"
        COMPONENT trainer)
install_with_libraries(cogd-train trainer)
# MKL loads one of these for the processor that it finds.
file(GLOB kernels ${toolchain}/lib/libmkl_*.so.*)
list(FILTER kernels INCLUDE REGEX "libmkl_(avx|def|mc|vml)")
install(FILES ${kernels} DESTINATION lib/cogd COMPONENT trainer)
# `./dev install --cuda` takes this instead, and adds the networks from cuda/.
install_with_libraries(cogd-train trainer_without_networks EXCLUDE_FROM_ALL)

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

# With the toolchain's path written into them by conda, these two cannot be moved, so they come from
# the download. The folder of time zones is fixed even there, and the system's takes its place.
file(GLOB package ${toolchain}/conda-meta/postgresql-[0-9]*.json)
if(package)
  find_download(${package} download)
  install(CODE "foreach(program initdb postgres)
    copy_with_system_zones(\"${download}/bin/\${program}\" \"${root}/${postgres}/bin/\${program}\")
  endforeach()" COMPONENT postgres)
endif()

install(CODE "forget_toolchain(\"${toolchain}\" \"${root}/${postgres}\")" COMPONENT postgres)

file(GLOB packages ${toolchain}/conda-meta/*.json)
foreach(package IN LISTS packages)
  find_download(${package} download)
  cmake_path(GET package STEM LAST_ONLY name)
  install(DIRECTORY ${download}/info/licenses/ DESTINATION share/cogd/licenses/${name}
          COMPONENT server OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME cogd-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
