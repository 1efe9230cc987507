#include "storage/feed/carried_rows.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/postgres/lookup.h"

namespace cogd::storage {

CarriedMasteries ToCarried(pqxx::row_ref row) {
  CarriedMasteries carried{.checksum_counts = ToVector<int32_t>(row["checksum_counts"]),
                           .checksums = ToVector<int32_t>(row["checksums"])};
  const std::vector<int64_t> gain_times = ToVector<int64_t>(row["gain_times"]);
  const std::vector<int64_t> last_answer_times = ToVector<int64_t>(row["last_answer_times"]);
  const std::vector<int32_t> answer_counts = ToVector<int32_t>(row["answer_counts"]);
  const std::vector<AsOf> fade_times = ToVector<AsOf>(row["fade_times"]);
  for (std::string& concept_id : ToVector<std::string>(row["concept_ids"])) {
    const size_t place = carried.records.size();
    carried.records.push_back({std::move(concept_id), gain_times.at(place),
                               last_answer_times.at(place), answer_counts.at(place),
                               fade_times.at(place)});
  }
  return carried;
}

void InsertCarried(Transaction& transaction, int64_t course_key, int64_t model_version,
                   double mastery_threshold,
                   const std::map<std::string, CarriedMasteries>& by_student) {
  if (by_student.empty()) return;
  auto rows = pqxx::stream_to::raw_table(
      transaction, "carried_masteries",
      absl::StrCat("course_key, model_version, student_id, mastery_threshold,", kCarriedColumns));
  for (const auto& [student_id, carried] : by_student) {
    const std::vector<MasteryRecord>& records = carried.records;
    if (records.empty()) continue;
    rows.write_values(
        course_key, model_version, student_id, mastery_threshold,
        ColumnOf(records, &MasteryRecord::concept_id), ColumnOf(records, &MasteryRecord::since),
        ColumnOf(records, &MasteryRecord::last_answer), ColumnOf(records, &MasteryRecord::answers),
        ColumnOf(records, &MasteryRecord::fade_time), carried.checksum_counts, carried.checksums);
  }
  rows.complete();
}

void DeleteCarried(Transaction& transaction, int64_t course_key,
                   const std::vector<std::string>& student_ids, int64_t model_version) {
  if (student_ids.empty()) return;
  Run(transaction, absl::StrCat("DELETE FROM carried_masteries WHERE ", kInCourse, R"sql(
      AND ctid = ANY (ARRAY(
          SELECT (SELECT ctid FROM carried_masteries
                  WHERE course_key = $1 AND model_version = models.model_version
                    AND student_id = id)
          FROM models, unnest($2::text[]) AS id
          WHERE course_key = $1 AND $3::bigint IN (0, model_version))))sql"),
      course_key, student_ids, model_version);
}

}  // namespace cogd::storage
