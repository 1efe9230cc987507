#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "storage/courses/course_row.h"
#include "storage/postgres/sql.h"

// Reads one course with several statements, which all see one instant.
namespace cogd::storage {

// `work` takes the transaction.
template <typename Work>
auto ReadConsistently(Database& database, int64_t course_key, const Work& work) {
  std::invoke_result_t<Work, Transaction&> result = absl::UnknownError("the read did not start");
  const absl::Status status = database.Use([&](Connection& connection) {
    const std::unique_ptr<Transaction> transaction = connection.Begin<ConsistentRead>();
    // Citus does not wait for readers when it moves a course, and each node has its own instant.
    const auto find_node = [&] {
      return !connection.has_citus()
                 ? ""
                 : Run(*transaction,
                       "SELECT max(postgres_run()) FROM courses WHERE course_key = $1", course_key)
                       .one_field()
                       .as(std::string());
    };
    const std::string node = find_node();
    result = work(*transaction);
    if (find_node() != node) {
      result = absl::UnavailableError("database: the course moved to another node meanwhile");
    }
    transaction->commit();
  });
  if (!status.ok()) result = status;
  return result;
}

// `work` takes the transaction and the course.
template <typename Work>
auto ReadConsistently(Database& database, std::string_view course_id, const Work& work) {
  using Result = std::invoke_result_t<Work, Transaction&, const Course&>;
  return WithKey(database, course_id, [&](int64_t key) {
    return ReadConsistently(database, key, [&](Transaction& transaction) -> Result {
      ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, key, course_id));
      return work(transaction, course);
    });
  });
}

}  // namespace cogd::storage
