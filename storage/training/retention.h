#pragma once

#include <string_view>

#include <absl/status/status.h>

#include "storage/postgres/database.h"

// Deletes what a course no longer keeps.
namespace cogd::storage {

// Deletes the models and snapshots that the course's settings no longer keep, and the parameters of
// models that were trained on an erased student. It spares the active model, and any that a call
// has asked for by its version within a day, because a test may be running on it.
absl::Status ApplyRetention(Database& database, std::string_view course_id);

// Deletes, in every course, what only the passing of time has made due: the models that were
// spared, old events, and the hashes of responses that were erased 30 days ago.
absl::Status DeleteExpired(Database& database);

}  // namespace cogd::storage
