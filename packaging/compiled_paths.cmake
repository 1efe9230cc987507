# Rewrites the paths that are compiled into programs and libraries. Each must keep its length.

# A sed command that turns `old` into `new`, with slashes in front.
function(replacement old new result)
  string(REGEX REPLACE "." "/" slashes "${old}")
  string(LENGTH "${new}" length)
  string(SUBSTRING "${slashes}" ${length} -1 padding)
  set(${result} "s|${old}|${padding}${new}|g" PARENT_SCOPE)
endfunction()

function(copy_with_system_zones from to)
  file(STRINGS "${from}" zones REGEX "^/.*/share/zoneinfo$" LIMIT_COUNT 1)
  replacement("${zones}" /usr/share/zoneinfo command)
  execute_process(COMMAND sed "${command}" "${from}" OUTPUT_FILE "${to}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Libraries then look for certificates and settings in the system's folders, and not in one that
# any user of another machine might own.
function(forget_toolchain toolchain folder)
  replacement("${toolchain}/ssl/cert" /etc/ssl/cert certificates)
  replacement("${toolchain}/" / rest)
  execute_process(
    COMMAND grep --recursive --files-with-matches --null --fixed-strings "${toolchain}/" "${folder}"
    COMMAND xargs --null --no-run-if-empty sed --in-place -e "${certificates}" -e "${rest}"
    COMMAND_ERROR_IS_FATAL LAST)
endfunction()
