# A script that writes the C++ file OUTPUT, in which the function NAME returns the file INPUT.
file(READ ${INPUT} digits HEX)
string(LENGTH "${digits}" digit_count)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace cogd {
std::string_view ${NAME}() { return {\"${escaped}\", ${digit_count} / 2}; }
}
")
