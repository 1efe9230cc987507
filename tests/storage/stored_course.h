#pragma once

#include <string>
#include <vector>

#include "storage/courses/catalog.h"
#include "storage/courses/courses.h"
#include "storage/imports/imports.h"
#include "storage/responses/recorder.h"
#include "storage/responses/response_lists.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd::storage {

inline ResponseTime At(int64_t unix_micros) { return ResponseTime::Given(unix_micros); }

// An event id of the shape that cogd derives.
inline std::string DerivedId(const std::string& name) {
  return "~" + name + std::string(22 - name.size(), '-');
}

inline auto Scored(const std::string& exercise_id, double fraction) {
  return ::testing::AllOf(::testing::Field(&Response::exercise, exercise_id),
                          ::testing::Property(&Response::Fraction, fraction));
}

// A database with the course "maths", whose leaves are "add" and "mul".
class StoredCourse : public ::testing::Test {
 protected:
  StoredCourse() { Must(ReplaceTree(database, "maths", ConceptTree({{"add"}, {"mul"}}))); }

  Receipt Record(const std::vector<ResponseEvent>& responses) {
    return Must(recorder.Record(database, "maths", responses));
  }

  int64_t Label(const std::string& exercise_id, const Labels& labels) {
    return Must(EditLabels(database, "maths", {exercise_id},
                           [&](const ConceptTree&, LabelsByExercise& edited) {
                             edited[exercise_id] = labels;
                             return absl::OkStatus();
                           }));
  }

  void Configure(const CourseSettings& wanted) {
    Must(EditSettings(database, "maths", [&](CourseSettings& settings) {
      settings = wanted;
      return absl::OkStatus();
    }));
  }

  int StartImport(const ImportPlan& plan = {}) {
    return static_cast<int>(Must(CreateImport(database, "maths", plan)));
  }

  Receipt Send(int import_id, std::vector<ResponseEvent> responses) {
    for (ResponseEvent& each : responses) each.import_id = import_id;
    return Record(responses);
  }

  std::vector<Response> AttemptsOf(const std::string& student_id) {
    return Must(ReadLiveResponses(database, "maths", {student_id})).by_student[0];
  }

  Course Current() { return Must(GetCourse(database, "maths")); }

  std::string url = MigratedDatabase();
  Database database{url};
  Recorder recorder;
  int64_t key = Must(CreateCourse(database, "maths", {})).key;
};

}  // namespace cogd::storage
