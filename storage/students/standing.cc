#include "storage/students/standing.h"

#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/postgres/lookup.h"
#include "storage/postgres/sql.h"
#include "validation/search.h"

namespace cogd::storage {

Standing Standing::Of(std::string student_id, const Student& student,
                      std::span<const Response> attempts, AsOf at) {
  Standing standing{std::move(student_id)};
  if (student.answer_count() == 0) return standing;
  const ConceptTree& tree = student.model().tree;
  const std::vector<Proficiency> diagnosis = student.Diagnose(at);
  double sum = 0;
  int64_t mastered = 0;
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    sum += diagnosis[tree.NodeOfLeaf(leaf)].expected;
    mastered += student.IsMastered(leaf, at) ? 1 : 0;
  }
  standing.answer_count = student.answer_count();
  standing.mastered_count = mastered;
  standing.proficiency = std::llround(kUnitsPerProficiency * sum / tree.leaf_count());
  for (const Response& each : attempts) {
    if (!at || each.time.unix_micros <= *at) {
      standing.last_answer_time = std::max(standing.last_answer_time, each.time.IfGiven());
    }
  }
  for (const Proficiency& each : diagnosis) {
    auto& units = standing.by_node.emplace_back();
    if (each.answers > 0) units = std::lround(kUnitsPerProficiency * each.expected);
  }
  return standing;
}

std::vector<std::string> StandingRows(std::span<const Standing> standings) {
  using Cell = std::optional<std::string>;
  const pqxx::conversion_context utf8{pqxx::encoding_group::ascii_safe};
  const auto cell = [](const auto& value) { return value ? Cell(absl::StrCat(*value)) : Cell(); };
  return ColumnOf(standings, [&](const Standing& each) {
    return pqxx::to_string(
        std::vector<Cell>{each.student_id, NaturalKey(each.student_id), cell(each.answer_count),
                          cell(each.mastered_count), cell(each.proficiency),
                          cell(each.last_answer_time), pqxx::to_string(each.by_node, utf8)},
        utf8);
  });
}

void WriteStandings(Transaction& transaction, int64_t course_key,
                    std::span<const Standing> standings) {
  if (standings.empty()) return;
  // Names are written in the same order, so the two cannot deadlock.
  Run(transaction, absl::StrCat("INSERT INTO students AS own", kGivenStandingsSql, R"sql(
      ORDER BY student_id
      ON CONFLICT (course_key, student_id) DO UPDATE
      SET answer_count = excluded.answer_count, mastered_count = excluded.mastered_count,
          proficiency = excluded.proficiency, last_answer_time = excluded.last_answer_time,
          by_node = excluded.by_node
      WHERE (own.answer_count, own.mastered_count, own.proficiency, own.last_answer_time, own.by_node)
            IS DISTINCT FROM (excluded.answer_count, excluded.mastered_count, excluded.proficiency,
                              excluded.last_answer_time, excluded.by_node))sql"),
      course_key, StandingRows(standings));
  std::vector<std::string> unanswered;
  for (const Standing& each : standings) {
    if (!each.answer_count) unanswered.push_back(each.student_id);
  }
  DeleteBlankStudents(transaction, course_key, unanswered);
}

void DeleteBlankStudents(Transaction& transaction, int64_t course_key,
                         const std::vector<std::string>& student_ids) {
  if (student_ids.empty()) return;
  Run(transaction,
      "DELETE FROM students WHERE answer_count IS NULL AND display_name = '' AND " +
          RowsAmong("students", "student_id", "$2::text[]"),
      course_key, student_ids);
}

}  // namespace cogd::storage
