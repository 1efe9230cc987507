#include "storage/training/snapshots.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <span>
#include <utility>

#include <absl/strings/str_cat.h>
#include <arpa/inet.h>

#include "storage/courses/consistent_read.h"
#include "storage/postgres/lookup.h"
#include "storage/postgres/sql.h"
#include "storage/responses/changed_students.h"

namespace cogd::storage {
namespace {

// An array of 32-bit values in Postgres's binary form. Printing and parsing the numbers would take
// longer than all the rest of a job.
template <typename Element>
class BinaryArray {
 public:
  void Add(Element value) {
    words_.push_back(htonl(sizeof value));
    words_.push_back(htonl(std::bit_cast<uint32_t>(value)));
  }

  pqxx::bytes_view Finish() {
    constexpr uint32_t kTypeId = std::is_integral_v<Element> ? 23 : 700;  // integer or real
    const auto count = static_cast<uint32_t>((words_.size() - kHeaderWords) / 2);
    // One dimension, no nulls, the type, the length and the first index.
    std::ranges::copy(std::array{htonl(1), htonl(0), htonl(kTypeId), htonl(count), htonl(1)},
                      words_.begin());
    return std::as_bytes(std::span(words_));
  }

 private:
  static constexpr size_t kHeaderWords = 5;
  std::vector<uint32_t> words_ = std::vector<uint32_t>(kHeaderWords);
};

Snapshot ToSnapshot(pqxx::row_ref row) {
  Snapshot snapshot{
      .key = {row["model_version"].as<int64_t>(), row["student_id"].as<std::string>()},
      .concept_ids = ToVector<std::string>(row["concept_ids"]),
      .created_at = ToTime(row["created_at"]),
      .watermark = row["watermark"].as<int64_t>()};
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

void WriteNorms(Transaction& transaction, int64_t course_key, int64_t model_version,
                const std::vector<Norm>& norms) {
  std::vector<int64_t> counts;
  std::vector<double> means;
  std::vector<double> squares;
  for (const Norm& norm : norms) {
    counts.push_back(norm.students);
    means.push_back(norm.mean);
    squares.push_back(norm.squares);
  }
  Run(transaction, R"sql(
      UPDATE models SET norm_counts = $3, norm_means = $4, norm_squares = $5
      WHERE course_key = $1 AND model_version = $2)sql",
      course_key, model_version, counts, means, squares);
}

std::vector<Norm> ToNorms(pqxx::field_ref counts, pqxx::field_ref means, pqxx::field_ref squares) {
  const std::vector<double> mean_values = ToVector<double>(means);
  const std::vector<double> square_values = ToVector<double>(squares);
  std::vector<Norm> norms;
  for (const int64_t students : ToVector<int64_t>(counts)) {
    norms.push_back({students, mean_values.at(norms.size()), square_values.at(norms.size())});
  }
  return norms;
}

// The students' snapshots under one model.
pqxx::result ReadSnapshotsOf(Transaction& transaction, int64_t course_key, int64_t model_version,
                             const std::vector<std::string>& student_ids) {
  return Run(transaction, R"sql(
      SELECT newest.* FROM models, unnest($3::text[]) AS id, LATERAL (
          SELECT own.* FROM generate_series($2 - shared_versions, $2) AS version, LATERAL (
              SELECT proficiencies, answer_counts FROM snapshots
              WHERE course_key = $1 AND model_version = version AND student_id = id OFFSET 0) own
          ORDER BY version DESC LIMIT 1) newest
      WHERE course_key = $1 AND model_version = $2::bigint)sql",
             course_key, model_version, student_ids);
}

void RemoveFromNorms(const pqxx::result& snapshots, std::vector<Norm>& norms) {
  for (const pqxx::row_ref row : snapshots) {
    const std::vector<double> expected = ToVector<double>(row[0]);
    const std::vector<int> answers = ToVector<int>(row[1]);
    for (size_t node = 0; node < norms.size(); ++node) {
      if (answers.at(node) > 0) norms[node].Remove(expected.at(node));
    }
  }
}

}  // namespace

absl::Status WriteSnapshots(Transaction& transaction, int64_t course_key, int64_t model_version,
                            const IdIndex& students, DiagnoseStudent diagnose) {
  // Postgres does not work at idle priority, so each statement is short.
  constexpr size_t kValuesPerStatement = 4000;
  std::vector<Norm> norms;
  for (int student = 0; student < students.size();) {
    std::vector<std::string_view> ids;
    std::array<BinaryArray<float>, 4> numbers;
    BinaryArray<int32_t> answers;
    size_t width = 0;
    for (; student < students.size() && ids.size() * width < kValuesPerStatement; ++student) {
      ABSL_ASSIGN_OR_RETURN(const std::vector<Proficiency> diagnosis, diagnose(student));
      if (diagnosis.empty()) continue;
      ids.emplace_back(students.ids()[student]);
      width = diagnosis.size();
      norms.resize(width);
      for (size_t node = 0; node < width; ++node) norms[node].Add(diagnosis[node]);
      for (const Proficiency& each : diagnosis) {
        numbers[0].Add(static_cast<float>(each.expected));
        numbers[1].Add(static_cast<float>(each.lower));
        numbers[2].Add(static_cast<float>(each.upper));
        numbers[3].Add(static_cast<float>(each.mastery_probability));
        answers.Add(each.answers);
      }
    }
    Run(transaction, R"sql(
        INSERT INTO snapshots (course_key, model_version, student_id, proficiencies, lower_ends,
                               upper_ends, mastery_probabilities, answer_counts)
        SELECT $1, $2, id, ($5::real[])[low:high], ($6::real[])[low:high], ($7::real[])[low:high],
               ($8::real[])[low:high], ($9::integer[])[low:high]
        FROM (SELECT id, (place - 1) * $4 + 1 AS low, place * $4 AS high
              FROM unnest($3::text[]) WITH ORDINALITY AS students (id, place)) AS slices)sql",
        course_key, model_version, ids, width, numbers[0].Finish(), numbers[1].Finish(),
        numbers[2].Finish(), numbers[3].Finish(), answers.Finish());
  }
  WriteNorms(transaction, course_key, model_version, norms);
  return absl::OkStatus();
}

absl::Status InheritSnapshots(Transaction& transaction, int64_t course_key, int64_t model_version,
                              const Inheritance& inheritance) {
  const pqxx::result both = Run(transaction, R"sql(
      UPDATE models own SET shared_versions = $2::bigint - $3 + earlier.shared_versions
      FROM models earlier
      WHERE own.course_key = $1 AND own.model_version = $2
        AND earlier.course_key = $1 AND earlier.model_version = $3::bigint AND earlier.has_snapshots
      RETURNING earlier.norm_counts, earlier.norm_means, earlier.norm_squares,
                own.norm_counts, own.norm_means, own.norm_squares)sql",
                                course_key, model_version, inheritance.model_version);
  if (both.empty()) return absl::AbortedError("the snapshots that it builds on were deleted");
  std::vector<Norm> norms = ToNorms(both[0][0], both[0][1], both[0][2]);
  RemoveFromNorms(
      ReadSnapshotsOf(transaction, course_key, inheritance.model_version, inheritance.student_ids),
      norms);
  for (size_t node = 0; const Norm& own : ToNorms(both[0][3], both[0][4], both[0][5])) {
    norms.at(node++).Replace({}, own, 1);
  }
  WriteNorms(transaction, course_key, model_version, norms);
  return absl::OkStatus();
}

void DeleteSnapshotsOf(Transaction& transaction, int64_t course_key,
                       const std::vector<int64_t>& model_versions) {
  Run(transaction, R"sql(
      DELETE FROM snapshots WHERE course_key = $1 AND model_version = ANY (ARRAY(
          SELECT version FROM models, generate_series(model_version - shared_versions, model_version) version
          WHERE course_key = $1 AND has_snapshots
          GROUP BY version HAVING bool_and(model_version = ANY ($2::bigint[])))))sql",
      course_key, model_versions);
}

int64_t DeleteSnapshots(Transaction& transaction, int64_t course_key,
                        const std::vector<std::string>& student_ids, int64_t model_version) {
  if (student_ids.empty()) return 0;
  int64_t count = 0;
  std::set<int64_t> versions;
  for (const pqxx::row_ref model : Run(transaction, R"sql(
           SELECT model_version, norm_counts, norm_means, norm_squares, shared_versions FROM models
           WHERE course_key = $1 AND has_snapshots AND $2::bigint IN (0, model_version))sql",
                                       course_key, model_version)) {
    const auto version = model[0].as<int64_t>();
    const pqxx::result found = ReadSnapshotsOf(transaction, course_key, version, student_ids);
    if (found.empty()) continue;
    count += found.size();
    std::vector<Norm> norms = ToNorms(model[1], model[2], model[3]);
    RemoveFromNorms(found, norms);
    WriteNorms(transaction, course_key, version, norms);
    for (auto back = model[4].as<int64_t>(); back >= 0; --back) versions.insert(version - back);
  }
  for (const int64_t version : versions) {
    Run(transaction,
        "DELETE FROM snapshots WHERE " + RowsAmong("snapshots", "student_id", "$3::text[]",
                                                   "course_key = $1 AND model_version = $2"),
        course_key, version, student_ids);
  }
  return count;
}

absl::StatusOr<std::vector<Snapshot>> ListSnapshots(
    Database& database, int64_t course_key, const SnapshotKey& filter, const SnapshotKey& after,
    int limit, const std::optional<std::vector<std::string>>& student_ids) {
  // This reads one model at a time, so that the primary key serves both kinds of filter.
  return SelectAll(database, ToSnapshot, R"sql(
      SELECT models.model_version, page.*, concept_ids, watermark,
             unix_micros(created_at) AS created_at
      FROM models, LATERAL (
          SELECT DISTINCT ON (student_id) own.*
          FROM generate_series(model_version - shared_versions, model_version) AS version, LATERAL (
              SELECT student_id, proficiencies, lower_ends, upper_ends, mastery_probabilities,
                     answer_counts
              FROM snapshots
              WHERE course_key = $1 AND model_version = version AND ($3 = '' OR student_id = $3)
                AND ($7::text[] IS NULL OR student_id = ANY ($7))
                AND student_id > CASE WHEN models.model_version = $4 THEN $5 ELSE '' END
              ORDER BY student_id LIMIT $6) own
          ORDER BY student_id, version DESC LIMIT $6) page
      WHERE models.course_key = $1 AND ($2::bigint = 0 OR models.model_version = $2)
        AND models.model_version >= $4 AND has_snapshots
      ORDER BY models.model_version, student_id LIMIT $6)sql",
                   course_key, filter.model_version, filter.student_id, after.model_version,
                   after.student_id, limit, student_ids);
}

absl::StatusOr<NormsAndChanges> ReadNorms(Database& database, int64_t course_key,
                                          int64_t model_version, int sample_size) {
  return ReadConsistently(
      database, course_key, [&](Transaction& transaction) -> absl::StatusOr<NormsAndChanges> {
        const pqxx::result model = Run(transaction, R"sql(
        SELECT norm_counts, norm_means, norm_squares, concept_ids, watermark FROM models
        WHERE course_key = $1 AND model_version = $2 AND has_snapshots AND norm_counts <> '{}')sql",
                                       course_key, model_version);
        const std::string changed =
            model.empty() ? std::string(kEveryStudentSql)
                          : ChangedStudentsSql(absl::StrCat(model[0][4].as<int64_t>()),
                                               absl::StrCat(INT64_MAX));
        NormsAndChanges found;
        for (const pqxx::row_ref row :
             Run(transaction,
                 absl::StrCat("SELECT id, count(*) OVER () FROM (", changed,
                              ") AS changed (id) ORDER BY hashtextextended(id, 0) LIMIT $2"),
                 course_key, sample_size)) {
          found.sample.push_back(row[0].as<std::string>());
          found.changed_count = row[1].as<int64_t>();
        }
        if (model.empty()) return found;
        const std::vector<std::string> concept_ids = ToVector<std::string>(model[0][3]);
        const std::vector<Norm> norms = ToNorms(model[0][0], model[0][1], model[0][2]);
        std::vector<Norm> of_sample(norms.size());
        for (const pqxx::row_ref row :
             ReadSnapshotsOf(transaction, course_key, model_version, found.sample)) {
          const std::vector<double> expected = ToVector<double>(row[0]);
          const std::vector<int> answers = ToVector<int>(row[1]);
          for (size_t node = 0; node < norms.size(); ++node) {
            of_sample[node].Add({.expected = expected.at(node), .answers = answers.at(node)});
          }
        }
        for (size_t node = 0; node < norms.size(); ++node) {
          found.norms[concept_ids.at(node)] = norms[node];
          found.sample_norms[concept_ids[node]] = of_sample[node];
        }
        return found;
      });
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
