#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/course/id_index.h"
#include "model/student/norm.h"
#include "storage/postgres/database.h"
#include "storage/training/inheritance.h"

namespace cogd::storage {

struct SnapshotKey {
  int64_t model_version = 0;
  std::string student_id;
};

// One student's proficiency when one model was trained, in single precision.
struct Snapshot {
  SnapshotKey key;
  std::vector<std::string> concept_ids;
  std::vector<Proficiency> proficiencies;
  absl::Time created_at;
  int64_t watermark;
};

// Gives the proficiency of each student of the data set in turn, or an error that stops the
// writing. A student who keeps an inherited snapshot gets none.
using DiagnoseStudent = absl::FunctionRef<absl::StatusOr<std::vector<Proficiency>>(int student)>;

// Also stores their norms in the model's row.
absl::Status WriteSnapshots(Transaction& transaction, int64_t course_key, int64_t model_version,
                            const IdIndex& students, DiagnoseStudent diagnose);

// After WriteSnapshots, and under CourseLock::kSnapshots, gives the model the snapshots of all
// other students, and counts them into its norms. ABORTED if they have been deleted meanwhile.
absl::Status InheritSnapshots(Transaction& transaction, int64_t course_key, int64_t model_version,
                              const Inheritance& inheritance);

// Deletes the rows that only these models have use for.
void DeleteSnapshotsOf(Transaction& transaction, int64_t course_key,
                       const std::vector<int64_t>& model_versions);

// Deletes the students' snapshots, of one model or with 0 of all, and takes them out of the norms.
// Returns their number.
int64_t DeleteSnapshots(Transaction& transaction, int64_t course_key,
                        const std::vector<std::string>& student_ids, int64_t model_version = 0);

// In the order of their keys. A part of `filter` that is 0 or empty matches all. With
// `student_ids`, it lists nobody else's.
absl::StatusOr<std::vector<Snapshot>> ListSnapshots(
    Database& database, int64_t course_key, const SnapshotKey& filter, const SnapshotKey& after,
    int limit, const std::optional<std::vector<std::string>>& student_ids = std::nullopt);

// A model's norms, and what is needed to bring them up to date.
struct NormsAndChanges {
  std::map<std::string, Norm> norms;  // By concept id. Empty if the model has no snapshots.
  // How many students' responses have changed since the snapshots, and a sample of those students.
  int64_t changed_count = 0;
  std::vector<std::string> sample;
  std::map<std::string, Norm> sample_norms;  // Of the sample's snapshots.
};

absl::StatusOr<NormsAndChanges> ReadNorms(Database& database, int64_t course_key,
                                          int64_t model_version, int sample_size);

// The most concepts that any snapshot of the course has.
absl::StatusOr<int> MaxSnapshotSize(Database& database, int64_t course_key);

}  // namespace cogd::storage
