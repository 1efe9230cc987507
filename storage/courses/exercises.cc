#include "storage/courses/exercises.h"

#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "storage/courses/course_row.h"
#include "storage/courses/embeddings.h"
#include "storage/imports/catalog_changes.h"
#include "storage/postgres/lookup.h"

namespace cogd::storage {
namespace {

using ExerciseRow = std::tuple<std::string, bool, int, std::optional<double>, std::string,
                               std::string, StoredEmbedding, std::optional<std::string>>;

std::string NamedExercises() { return RowsAmong("exercises", "exercise_id", "$2::text[]"); }

std::string SelectExercises(RecordDetail detail, std::string_view condition) {
  return absl::StrCat("SELECT exercise_id, is_retired, choices, expected_score, ",
                      detail == RecordDetail::kForServing ? "'', '', " : "exercise_text, url, ",
                      detail == RecordDetail::kWhole ? "embedding" : "NULL::bytea",
                      ", array_to_string(irt_parameters, ' ') FROM exercises WHERE ", condition);
}

IrtParameters ToParameters(const std::optional<std::string>& text) {
  if (!text) return {};
  std::vector<double> numbers;
  for (const std::string_view number : absl::StrSplit(*text, ' ')) {
    numbers.push_back(pqxx::from_string<double>(number));
  }
  return {numbers.at(0), numbers.at(1), {numbers.begin() + 2, numbers.end()}};
}

std::optional<std::vector<double>> NumbersOf(const IrtParameters& parameters) {
  if (!parameters) return std::nullopt;
  std::vector<double> numbers = {parameters.discrimination, parameters.guessing};
  std::ranges::copy(parameters.steps, std::back_inserter(numbers));
  return numbers;
}

void AddRecord(ExerciseRow row, ExerciseRecords& records) {
  auto& [id, is_retired, choices, expected_score, text, url, embedding, parameters] = row;
  records[std::move(id)] = {.text = std::move(text),
                            .url = std::move(url),
                            .is_retired = is_retired,
                            .choices = choices,
                            .expected_score = expected_score,
                            .embedding = ToEmbedding(embedding),
                            .parameters = ToParameters(parameters)};
}

ExerciseRecords ReadNamed(Transaction& transaction, int64_t course_key,
                          const std::vector<std::string>& exercise_ids, RecordDetail detail) {
  ExerciseRecords records;
  for (const pqxx::row_ref row :
       Run(transaction, SelectExercises(detail, NamedExercises()), course_key, exercise_ids)) {
    AddRecord(row.as_tuple<ExerciseRow>(), records);
  }
  return records;
}

void WriteExercises(Transaction& transaction, int64_t course_key, const ExerciseRecords& records) {
  std::vector<std::string_view> ids;
  for (const auto& each : records) ids.emplace_back(each.first);
  Run(transaction, "DELETE FROM exercises WHERE " + NamedExercises(), course_key, ids);
  auto rows =
      pqxx::stream_to::raw_table(transaction, "exercises",
                                 "course_key, exercise_id, is_retired, choices, "
                                 "expected_score, exercise_text, url, embedding, irt_parameters");
  for (const auto& [id, record] : records) {
    rows.write_values(course_key, id, record.is_retired, record.choices, record.expected_score,
                      record.text, record.url, ToStored(record.embedding),
                      NumbersOf(record.parameters));
  }
  rows.complete();
}

using ItemsByPart = std::map<CatalogPart, WrittenItems>;

void AddWritten(std::string_view id, const ExerciseFields& fields, const ExerciseRecord& before,
                const ExerciseRecord& after, ItemsByPart& items) {
  const auto add = [&](bool is_written, CatalogPart part, auto field) {
    if (is_written) items[part].Add(id, before.*field != after.*field);
  };
  add(fields.text, CatalogPart::kText, &ExerciseRecord::text);
  add(fields.url, CatalogPart::kUrl, &ExerciseRecord::url);
  add(fields.status, CatalogPart::kStatus, &ExerciseRecord::is_retired);
  add(fields.choices, CatalogPart::kChoices, &ExerciseRecord::choices);
  add(fields.difficulty, CatalogPart::kExpectedScore, &ExerciseRecord::expected_score);
  add(fields.embedding, CatalogPart::kEmbedding, &ExerciseRecord::embedding);
  add(fields.parameters, CatalogPart::kParameters, &ExerciseRecord::parameters);
}

}  // namespace

ExerciseRecords ReadAllExercises(Transaction& transaction, int64_t course_key,
                                 RecordDetail detail) {
  ExerciseRecords records;
  // COPY takes no parameters; the key is a number of our own.
  const std::string of_course = absl::StrCat("course_key = ", course_key);
  for (ExerciseRow row :
       transaction.stream<std::string, bool, int, std::optional<double>, std::string, std::string,
                          StoredEmbedding, std::optional<std::string>>(
           SelectExercises(detail, of_course))) {
    AddRecord(std::move(row), records);
  }
  return records;
}

absl::StatusOr<ExerciseRecords> ReadExercises(Database& database, int64_t course_key,
                                              const std::vector<std::string>& exercise_ids,
                                              RecordDetail detail) {
  return Transact<Autocommit>(database,
                              [&](Transaction& transaction) -> absl::StatusOr<ExerciseRecords> {
                                return ReadNamed(transaction, course_key, exercise_ids, detail);
                              });
}

absl::StatusOr<std::vector<int64_t>> MeasureExercises(Database& database, int64_t course_key,
                                                      const std::vector<std::string>& exercise_ids,
                                                      RecordDetail detail) {
  return SelectAll(
      database, +[](pqxx::row_ref row) { return row[0].as<int64_t>(0); }, R"sql(
      SELECT (SELECT octet_length(exercise_text) + octet_length(url)
                     + coalesce(octet_length(embedding), 0) * $3::bool::int
              FROM exercises WHERE course_key = $1 AND exercise_id = id)
      FROM unnest($2::text[]) WITH ORDINALITY AS named (id, place) ORDER BY place)sql",
      course_key, exercise_ids, detail == RecordDetail::kWhole);
}

absl::StatusOr<std::vector<std::string>> SearchTexts(Database& database, int64_t course_key,
                                                     const std::vector<std::string>& patterns) {
  return SelectAll(
      database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); }, R"sql(
      SELECT exercise_id FROM exercises
      WHERE course_key = $1 AND exercise_id || ' ' || exercise_text ~ ALL ($2::text[]))sql",
      course_key, patterns);
}

absl::StatusOr<int64_t> EditExercises(Database& database, std::string_view course_id,
                                      const std::vector<std::string>& exercise_ids,
                                      const std::vector<ExerciseFields>& fields,
                                      absl::FunctionRef<absl::Status(ExerciseRecords&)> edit,
                                      int64_t import_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    const ExerciseRecords before =
        ReadNamed(transaction, course.key, exercise_ids, RecordDetail::kWhole);
    ExerciseRecords changed = before;
    for (const std::string& id : exercise_ids) changed.try_emplace(id);
    ABSL_RETURN_IF_ERROR(edit(changed));
    ItemsByPart items;
    for (size_t i = 0; i < exercise_ids.size(); ++i) {
      const std::string& id = exercise_ids[i];
      const auto stored = before.find(id);
      const bool is_new = stored == before.end();
      items[CatalogPart::kRecord].Add(id, is_new);
      AddWritten(id, fields[i], is_new ? ExerciseRecord{} : stored->second, changed.at(id), items);
    }
    for (const auto& [part, written] : items) {
      ABSL_RETURN_IF_ERROR(NoteWrite(transaction, course, import_id, part, written));
    }
    for (const auto& [id, record] : before) {
      if (changed.at(id) == record) changed.erase(id);
    }
    if (changed.empty()) return course.watermark;
    WriteExercises(transaction, course.key, changed);
    // The check reads every record of the course.
    if (!items[CatalogPart::kEmbedding].changed.empty()) {
      ABSL_RETURN_IF_ERROR(CheckOneEmbeddingLength(transaction, course.key));
    }
    return AdvanceWatermark(transaction, course, {.to_catalog = true});
  });
}

}  // namespace cogd::storage
