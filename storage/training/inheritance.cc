#include "storage/training/inheritance.h"

#include <algorithm>
#include <format>

#include <absl/strings/str_cat.h>

#include "storage/postgres/sql.h"
#include "storage/responses/changed_students.h"

namespace cogd::storage {

std::string SnapshotBasis(const Course& course) {
  // Any change of a stored response widens the gap between the two counts.
  return std::format("{} {} {} {}", course.settings.mastery_threshold, course.catalog_revision,
                     course.response_changes - course.response_count, course.erasure_count);
}

absl::StatusOr<std::optional<Inheritance>> FindInheritance(Database& database, const Course& read) {
  // This bounds how old a shared snapshot is, and how many versions a read has to look through.
  constexpr int kMaxSharedVersions = 20;
  const std::string sql =
      absl::StrCat("SELECT ARRAY(", ChangedStudentsSql("models.watermark", "$3"), R"sql()
      FROM models
      WHERE course_key = $1 AND model_version = $2 AND has_snapshots AND norm_counts <> '{}'
        AND snapshot_basis = $4
        AND (SELECT last_model_version FROM courses WHERE course_key = $1)
            < model_version - shared_versions + $5
        AND (SELECT max(model_version) FROM snapshots WHERE course_key = $1) <= model_version)sql");
  ABSL_ASSIGN_OR_RETURN(
      std::vector<std::vector<std::string>> found,
      SelectAll(
          database, +[](pqxx::row_ref row) { return ToVector<std::string>(row[0]); }, sql, read.key,
          read.active_model_version, read.watermark, SnapshotBasis(read), kMaxSharedVersions));
  if (found.empty()) return std::nullopt;
  std::ranges::sort(found.front());
  return Inheritance{read.active_model_version, std::move(found.front())};
}

}  // namespace cogd::storage
