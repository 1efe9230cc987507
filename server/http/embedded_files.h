#pragma once

#include <string_view>

// Files that the build makes, and puts into the program; see server/CMakeLists.txt.
namespace cogd {

std::string_view ConsolePage();
std::string_view ConsoleScript();
std::string_view ConsoleStyle();
// A FileDescriptorSet. Unlike the descriptors in the generated code, it has the protos' comments.
std::string_view CommentedDescriptors();

}  // namespace cogd
