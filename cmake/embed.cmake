# A script that writes the C++ file OUTPUT, in which the string_view NAME holds the file INPUT.
file(READ ${INPUT} digits HEX)
string(LENGTH "${digits}" digit_count)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace cogd {
extern const std::string_view ${NAME}(\"${escaped}\", ${digit_count} / 2);
}
")
