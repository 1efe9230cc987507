#pragma once

#include <exception>

#include <absl/status/status.h>

namespace cogd::storage {

// Turns what libpqxx has thrown into a status that a caller may see: UNAVAILABLE if trying again
// may help, and otherwise INTERNAL.
absl::Status DescribeFailure(const std::exception& error, bool is_connection_lost);

// Citus gives no code to many errors of its nodes, among them a connection that was lost.
bool HasNoCode(const std::exception& error);

// Whether a write failed because the database takes none, as a standby does.
bool IsReadOnlyFailure(const absl::Status& status);

}  // namespace cogd::storage
