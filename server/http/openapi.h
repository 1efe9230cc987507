#pragma once

#include <string>

namespace cogd {

// Describes the unary RPCs in OpenAPI 3.1, as JSON, from the protos and their comments.
std::string DescribeInOpenApi();

}  // namespace cogd
