#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/student/student.h"

namespace cogd::storage {

// What one model hands to the next about a student. Each record comes with checksums of the answers
// that it rests on, so a reader can tell whether it still stands, and no write has to look at it.
struct CarriedMasteries {
  std::vector<MasteryRecord> records;
  // By record: how many of the checksums are its own. Those that are left over are of all the
  // student's answers, on which the records with a count of 0 rest.
  std::vector<int32_t> checksum_counts;
  std::vector<int32_t> checksums;  // Each record's are sorted.
};

int32_t ChecksumOf(const Response& attempt);

// `student` must have been made of `attempts`.
CarriedMasteries Carry(const Student& student, std::span<const Response> attempts);

// The records whose answers are all still among `attempts`, with the same scores and times.
std::vector<MasteryRecord> StandingRecords(const CarriedMasteries& carried,
                                           std::span<const Response> attempts);

}  // namespace cogd::storage
