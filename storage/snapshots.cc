#include "storage/snapshots.h"

#include <span>

#include "storage/sql.h"

namespace cogd::storage {
namespace {

template <typename Stored, typename Field>
std::vector<Stored> Column(std::span<const Proficiency> diagnosis, Field Proficiency::* field) {
  std::vector<Stored> column;
  column.reserve(diagnosis.size());
  for (const Proficiency& each : diagnosis) column.push_back(static_cast<Stored>(each.*field));
  return column;
}

Snapshot ToSnapshot(pqxx::row_ref row) {
  Snapshot snapshot{
      .key = {row["model_version"].as<int64_t>(), row["student_id"].as<std::string>()},
      .concept_ids = ToVector<std::string>(row["concept_ids"]),
      .created_at = ToTime(row["created_at"])};
  const std::vector<double> expected = ToVector<double>(row["proficiencies"]);
  const std::vector<double> lower = ToVector<double>(row["lower_ends"]);
  const std::vector<double> upper = ToVector<double>(row["upper_ends"]);
  const std::vector<double> mastery = ToVector<double>(row["mastery_probabilities"]);
  const std::vector<int> answers = ToVector<int>(row["answer_counts"]);
  for (size_t node = 0; node < snapshot.concept_ids.size(); ++node) {
    snapshot.proficiencies.push_back(
        {expected.at(node), lower.at(node), upper.at(node), mastery.at(node), answers.at(node)});
  }
  return snapshot;
}

}  // namespace

absl::Status WriteSnapshots(Transaction& transaction, int64_t course_key, int64_t model_version,
                            const IdIndex& students, DiagnoseStudent diagnose) {
  auto rows = pqxx::stream_to::raw_table(transaction, "snapshots", R"sql(
      course_key, model_version, student_id, proficiencies, lower_ends, upper_ends,
      mastery_probabilities, answer_counts)sql");
  for (int student = 0; student < students.size(); ++student) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Proficiency> diagnosis, diagnose(student));
    rows.write_values(course_key, model_version, students.ids()[student],
                      Column<float>(diagnosis, &Proficiency::expected),
                      Column<float>(diagnosis, &Proficiency::lower),
                      Column<float>(diagnosis, &Proficiency::upper),
                      Column<float>(diagnosis, &Proficiency::mastery_probability),
                      Column<int>(diagnosis, &Proficiency::answers));
  }
  rows.complete();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Snapshot>> ListSnapshots(Database& database, int64_t course_key,
                                                    const SnapshotKey& filter,
                                                    const SnapshotKey& after, int limit) {
  // This reads one model at a time, so that the primary key serves both kinds of filter.
  return SelectAll(database, ToSnapshot, R"sql(
      SELECT page.*, concept_ids, unix_micros(created_at) AS created_at
      FROM models, LATERAL (
          SELECT * FROM snapshots
          WHERE course_key = $1 AND model_version = models.model_version
            AND ($3 = '' OR student_id = $3)
            AND student_id > CASE WHEN models.model_version = $4 THEN $5 ELSE '' END
          ORDER BY student_id LIMIT $6) page
      WHERE models.course_key = $1 AND ($2::bigint = 0 OR models.model_version = $2)
        AND models.model_version >= $4
      ORDER BY page.model_version, student_id LIMIT $6)sql",
                   course_key, filter.model_version, filter.student_id, after.model_version,
                   after.student_id, limit);
}

absl::StatusOr<int> MaxSnapshotSize(Database& database, int64_t course_key) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::StatusOr<int> {
    return Run(transaction,
               "SELECT coalesce(max(cardinality(concept_ids)), 0) FROM models WHERE course_key = "
               "$1",
               course_key)
        .one_field()
        .as<int>();
  });
}

}  // namespace cogd::storage
