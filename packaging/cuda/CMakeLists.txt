# Installs the module of networks with a LibTorch that has CUDA.
# The libraries keep the folders that pip gave them, since they find each other by relative paths.
set(destination lib/cogd/cuda)
set(root "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}")
cmake_path(GET COGD_TORCH_FOLDER PARENT_PATH packages)

install(TARGETS cogd-networks DESTINATION lib/cogd)
install(CODE "file(RPATH_SET FILE \"${root}/lib/cogd/cogd-networks.so\"
                   NEW_RPATH $ORIGIN/cuda/torch/lib:$ORIGIN)")
install(DIRECTORY ${COGD_TORCH_FOLDER}/lib DESTINATION ${destination}/torch
        FILES_MATCHING PATTERN "*.so*" REGEX "(python|test|backend_with_compiler)[^/]*$" EXCLUDE)
install(DIRECTORY ${packages}/nvidia DESTINATION ${destination}
        FILES_MATCHING PATTERN "*.so*" PATTERN include EXCLUDE PATTERN __pycache__ EXCLUDE)

file(GLOB records ${packages}/nvidia_*.dist-info ${packages}/torch-*.dist-info)
foreach(record IN LISTS records)
  cmake_path(GET record STEM LAST_ONLY name)
  install(DIRECTORY ${record}/ DESTINATION share/cogd/licenses/${name}
          FILES_MATCHING REGEX "/(LICENSE|License|NOTICE)[^/]*$")
endforeach()
