#include "storage/training/training_data.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/courses/catalog.h"
#include "storage/courses/consistent_read.h"
#include "storage/courses/course_row.h"
#include "storage/responses/answer_log.h"
#include "storage/responses/attempt_arrays.h"
#include "storage/responses/changed_students.h"

namespace cogd::storage {
namespace {

// Each student's attempts come together, earliest first.
std::string TrainingAttemptsSql(int64_t course_key, const std::optional<TrainingData>& earlier) {
  std::string sql = absl::StrCat(R"sql(
      SELECT student_id, exercise_id, score, max_score, timestamptz_send(answered_at),
             is_time_given, details, arrival
      FROM responses WHERE course_key = $1 AND score IS NOT NULL)sql",
                                 earlier ? " AND student_id = students.id" : "",
                                 " ORDER BY student_id, answered_at, arrival");
  if (earlier) {
    sql = absl::StrCat(
        "SELECT attempts.* FROM (",
        ChangedStudentsSql(absl::StrCat(earlier->course.watermark), absl::StrCat(INT64_MAX)),
        ") students (id), LATERAL (", sql, ") attempts");
  }
  // COPY takes no parameters; the key is a number of our own.
  return absl::StrReplaceAll(sql, {{"$1", absl::StrCat(course_key)}});
}

// Collects students' attempts, from Postgres and from an earlier reading.
class GatheredAttempts {
 public:
  void Read(Transaction& transaction, const std::string& sql, int64_t seen_arrival) {
    using Text = std::string_view;
    std::string last_student_id;
    for (const auto& [student_id, exercise_id, score, max_score, time, is_time_given, details,
                      arrival] :
         transaction.stream<Text, Text, double, double, Text, bool, Text, int64_t>(sql)) {
      Response response{std::string(exercise_id), score, max_score};
      response.time = {UnixMicrosAt(time, 0), is_time_given};
      UnpackDetails(details, {&response, 1});
      builder_.Add(student_id, response, arrival > seen_arrival);
      last_arrival_ = std::max(last_arrival_, arrival);
      if (student_id == last_student_id) continue;
      last_student_id = student_id;
      first_arrivals_.emplace(student_id, arrival);
    }
  }

  void ReadChoices(Transaction& transaction, int64_t course_key) {
    using Text = std::string_view;
    for (const auto& [student_id, exercise_id, choice, score] :
         transaction.stream<Text, Text, Text, double>(
             absl::StrCat(R"sql(
        SELECT student_id, exercise_id, choice, score / max_score FROM responses
        WHERE choice IS NOT NULL AND score IS NOT NULL AND course_key = )sql",
                          course_key, " ORDER BY exercise_id, answered_at, arrival"))) {
      builder_.AddChoice(student_id, exercise_id, choice, score);
    }
  }

  // Adds the students who have not been read again.
  void AddOthers(TrainingData earlier) {
    DataSet& data = earlier.data;
    last_arrival_ = std::max(last_arrival_, earlier.last_arrival);
    for (int student = 0; student < data.students.size(); ++student) {
      const std::string& id = data.students.ids()[student];
      if (first_arrivals_.emplace(id, earlier.first_arrivals[student]).second) {
        for (const Response& response : data.ResponsesOf(student)) builder_.Add(id, response);
      }
      data.responses[student] = std::vector<NumberedResponse>();
    }
  }

  void BuildInto(TrainingData& read, CourseContent content) && {
    read.data = std::move(builder_).Build(std::move(content.tree), content.labels,
                                          read.course.settings.attempt_policy);
    read.data.catalogue = std::move(content.records);
    read.last_arrival = last_arrival_;
    for (const std::string& id : read.data.students.ids()) {
      read.first_arrivals.push_back(first_arrivals_.at(id));
    }
  }

 private:
  DataSetBuilder builder_;
  int64_t last_arrival_ = -1;
  absl::flat_hash_map<std::string, int64_t> first_arrivals_;
};

// A data set has no arrivals, so the active model must have seen all of it.
bool CanBuildOn(const TrainingData& earlier, const Course& now, int64_t seen_arrival) {
  return !IsLogRewritten(earlier.course, now) && earlier.last_arrival <= seen_arrival &&
         earlier.data.attempt_policy == now.settings.attempt_policy;
}

}  // namespace

absl::StatusOr<TrainingData> ReadTrainingData(Database& database, std::string_view course_id,
                                              std::optional<TrainingData> earlier) {
  TrainingData read;
  CourseContent content;
  GatheredAttempts attempts;
  ABSL_ASSIGN_OR_RETURN(const int64_t key, LearnKey(database, course_id));
  ABSL_RETURN_IF_ERROR(
      ReadConsistently(database, key, [&](Transaction& transaction) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(read.course, FindCourse(transaction, key, course_id));
        content = ReadCourseContent(transaction, read.course, RecordDetail::kWhole);
        int64_t seen_arrival = std::numeric_limits<int64_t>::max();
        for (const pqxx::row_ref active : Run(transaction, R"sql(
            SELECT last_arrival, erasure_count FROM models
            WHERE course_key = $1 AND model_version = $2)sql",
                                              read.course.key, read.course.active_model_version)) {
          seen_arrival = active[0].as<int64_t>();
          read.is_active_model_clean = active[1].as<int64_t>() == read.course.erasure_count;
        }
        if (earlier && !CanBuildOn(*earlier, read.course, seen_arrival)) earlier.reset();
        attempts.Read(transaction, TrainingAttemptsSql(read.course.key, earlier), seen_arrival);
        attempts.ReadChoices(transaction, read.course.key);
        return absl::OkStatus();
      }));
  if (earlier) attempts.AddOthers(*std::move(earlier));
  std::move(attempts).BuildInto(read, std::move(content));
  // The earlier reading has only the responses that count.
  read.data.left_out = read.course.response_count - read.data.CountResponses();
  return read;
}

}  // namespace cogd::storage
