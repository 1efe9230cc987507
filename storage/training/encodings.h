#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/statusor.h>

#include "model/course/encodings.h"
#include "storage/postgres/database.h"

// What sentence encoders have made of each course's texts. Each encoder has rows of its own, and
// all of them can be made again.
namespace cogd::storage {

// Also keeps them from expiring.
absl::StatusOr<KeptEncodings> ReadEncodings(Database& database, int64_t course_key,
                                            uint64_t encoder);

// Makes the encoder's rows those of `kept`, and writes only what differs.
absl::Status WriteEncodings(Database& database, std::string_view course_id, uint64_t encoder,
                            const KeptEncodings& kept);

// Those of an encoder that a course has been trained without for 30 days.
absl::Status DeleteExpiredEncodings(Database& database);

}  // namespace cogd::storage
