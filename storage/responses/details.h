#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/course/response.h"

// All details of a response share the column `details`, which the primary key includes. A new one
// therefore needs no migration. Both functions deal in Postgres's hex form of bytea.
namespace cogd::storage {

std::string PackDetails(const Response& response);

// `column` has the details of one response after another, with a zero byte between them.
void UnpackDetails(std::string_view column, std::span<Response> responses);

}  // namespace cogd::storage
