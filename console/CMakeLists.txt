find_program(COGD_ESBUILD esbuild REQUIRED)
find_path(COGD_NODE_MODULES katex/package.json PATH_SUFFIXES lib/node_modules REQUIRED)

file(GLOB_RECURSE sources src/*)
# Unlike the glob's own CONFIGURE_DEPENDS, this leaves an up-to-date build with nothing to do.
list(TRANSFORM sources REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folders})

set(bundle index.html console.js console.css report.js)
list(TRANSFORM bundle PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${bundle}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${COGD_NODE_MODULES}
          ${COGD_ESBUILD} index=src/index.html console=src/main.ts console=src/styles/main.css
          report=src/report/main.ts
          --bundle --minify --format=esm --target=es2024 --loader:.html=copy --log-level=warning
          --outdir=${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${sources}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_custom_target(console_bundle DEPENDS ${bundle})
