#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace cogd::xapi {

// The JSON of each statement in `text`, which this pads in place. The text may have any number of
// statements, arrays of them, and record stores' pages, which are {"statements": [...]}. It stops
// after `limit` statements. What is inside a statement is not checked.
absl::StatusOr<std::vector<std::string_view>> SplitStatements(std::string& text,
                                                              size_t limit = SIZE_MAX);

}  // namespace cogd::xapi
