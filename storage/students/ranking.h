#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/students/standing.h"

namespace cogd::storage {

// Where a student is in a ranking.
struct Rank {
  std::optional<std::string> key;  // The figure or the natural key. Those without one come last.
  std::string student_id;
};

struct RankingQuery {
  // The values of v1::ListStudentsRequest::Order.
  enum class Order : uint8_t { kName, kProficiency, kMastered, kAnswers, kLastAnswer };

  Order order = Order::kName;
  std::optional<int> node;  // For kProficiency.
  bool is_descending = false;
  std::vector<std::string> patterns;  // Each must be in the id or the name.
  // The students to rank. Default: those who have answers, with their recorded standings.
  std::optional<std::vector<Standing>> among;
  std::optional<Rank> after;
  int limit = 0;
};

struct RankedStudent {
  Rank rank;
  std::string name;
  Standing standing;  // Without `by_node`.
};

absl::StatusOr<std::vector<RankedStudent>> RankStudents(Database& database, int64_t course_key,
                                                        const RankingQuery& query);

}  // namespace cogd::storage
