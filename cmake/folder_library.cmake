# cogd_library(NAME FOLDER [SOURCES ...] [USES ...])
#
# Makes a library of one folder, which is given relative to the current one, as its sources are to
# it. The root of the repository is on no library's include path. Each library has an include
# folder with a link to its own folder alone, so code that includes a header from anywhere but its
# own folder and those that it USES, directly or through others, does not compile.
function(cogd_library name folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  get_filename_component(folder ${folder} ABSOLUTE)
  file(RELATIVE_PATH spelling ${PROJECT_SOURCE_DIR} ${folder})
  set(includes ${PROJECT_BINARY_DIR}/include/${name})
  get_filename_component(parent ${includes}/${spelling} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${folder} ${includes}/${spelling} SYMBOLIC)

  list(TRANSFORM ARG_SOURCES PREPEND ${folder}/)
  add_library(${name} STATIC ${ARG_SOURCES})
  target_include_directories(${name} PUBLIC ${includes})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
endfunction()

# Gives `library` a function `name`, which returns a file that `target` makes.
function(embed library name target file)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(
    OUTPUT ${name}.cc
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${name}.cc -P ${script}
    DEPENDS ${target} ${file} ${script}
    VERBATIM)
  target_sources(${library} PRIVATE ${name}.cc)
  set_source_files_properties(${name}.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
