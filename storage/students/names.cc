#include "storage/students/names.h"

#include <utility>

#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/lookup.h"
#include "storage/students/standing.h"
#include "validation/search.h"

namespace cogd::storage {

absl::Status WriteStudentNames(Database& database, std::string_view course_id,
                               const StudentNames& names) {
  using Named = StudentNames::value_type;
  const std::vector<std::string> keys = ColumnOf(names, [](const Named& each) {
    return NaturalKey(each.second.empty() ? each.first : each.second);
  });
  std::vector<std::string> cleared;
  for (const auto& [id, name] : names) {
    if (name.empty()) cleared.push_back(id);
  }
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    // An erasure would miss a row that is being written.
    LockShared(transaction, course.key, CourseLock::kStoredRows);
    Run(transaction, R"sql(
        INSERT INTO students (course_key, student_id, display_name, sort_key)
        SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[])
        ON CONFLICT (course_key, student_id) DO UPDATE
        SET display_name = excluded.display_name, sort_key = excluded.sort_key
        WHERE students.display_name <> excluded.display_name)sql",
        course.key, ColumnOf(names, &Named::first), ColumnOf(names, &Named::second), keys);
    DeleteBlankStudents(transaction, course.key, cleared);
    return absl::OkStatus();
  });
}

absl::StatusOr<StudentNames> ReadStudentNames(Database& database, int64_t course_key,
                                              const std::vector<std::string>& student_ids) {
  const auto convert = +[](pqxx::row_ref row) {
    return std::pair(row[0].as<std::string>(), row[1].as<std::string>());
  };
  ABSL_ASSIGN_OR_RETURN(
      const auto found,
      SelectAll(database, convert,
                "SELECT student_id, display_name FROM students WHERE display_name <> '' AND " +
                    RowsAmong("students", "student_id", "$2::text[]"),
                course_key, student_ids));
  return StudentNames(found.begin(), found.end());
}

}  // namespace cogd::storage
