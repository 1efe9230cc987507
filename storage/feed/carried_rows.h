#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "storage/feed/carried_masteries.h"
#include "storage/postgres/sql.h"

// The table of carried masteries, for the other repositories.
namespace cogd::storage {

inline constexpr std::string_view kCarriedColumns = R"sql(
    concept_ids, gain_times, last_answer_times, answer_counts, fade_times, checksum_counts,
    checksums)sql";

// `row` has kCarriedColumns.
CarriedMasteries ToCarried(pqxx::row_ref row);

// The students must have no row for this model yet. Those without records get none.
void InsertCarried(Transaction& transaction, int64_t course_key, int64_t model_version,
                   double mastery_threshold,
                   const std::map<std::string, CarriedMasteries>& by_student);

// Deletes the students' rows, of one model or with 0 of all.
void DeleteCarried(Transaction& transaction, int64_t course_key,
                   const std::vector<std::string>& student_ids, int64_t model_version = 0);

}  // namespace cogd::storage
