#pragma once

#include <string_view>

// Files that the build makes, and puts into the program; see server/CMakeLists.txt.
namespace cogd {

extern const std::string_view kConsolePage;
extern const std::string_view kConsoleScript;
extern const std::string_view kConsoleStyle;
// A FileDescriptorSet. Unlike the descriptors in the generated code, it has the protos' comments.
extern const std::string_view kCommentedDescriptors;

}  // namespace cogd
