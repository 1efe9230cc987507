// Students who must not be taken for masters, under a model that was really trained.

#include <string>
#include <vector>

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/service.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

TEST_F(Service, NeitherCrammingNorAFailedReviewGivesMastery) {
  OutputOf({"cogd", "simulate", "--learning", "--out", folder / "", "--students", "200",
            "--exercises", "48", "--concepts", "4", "--answers-per-student", "60", "--label-share",
            "1"});
  Serve({"--database-url", EmptyDatabase()});
  ImportAndTrain();
  Words exercises;
  for (const std::string_view line : absl::StrSplit(ReadFile(folder / "labels.csv"), '\n')) {
    if (line.ends_with(",addition")) exercises.emplace_back(line.substr(0, line.find(',')));
  }
  std::string rows = "student_id,exercise_id,score,occurred_at\n";
  const auto add = [&](const char* student, int exercise, int score, const char* day, int minute) {
    absl::StrAppendFormat(&rows, "%s,%s,%d,2025-%sT09:%02d:00Z\n", student, exercises.at(exercise),
                          score, day, minute);
  };
  for (int minute = 0; minute < 30; ++minute) add("crammer", 0, 1, "10-01", minute);
  for (int exercise = 0; exercise < 12; ++exercise) {
    add("master", exercise, 1, "10-01", exercise);
    add("forgetful", exercise, exercise < 9 ? 1 : 0, exercise < 9 ? "10-01" : "10-31", exercise);
  }
  OutputOf(Client({"import", "--responses", folder.Write("students.csv", rows)}));

  const auto addition_of = [&](const std::string& student) {
    const auto reply = nlohmann::json::parse(
        Grpcurl("cogd.v1.DiagnosisService/BatchGetProficiency",
                R"({"course_id": "c", "concept_ids": ["addition"], "student_ids": [")" + student +
                    R"("]})"));
    return reply["students"][0]["concepts"][0];
  };
  EXPECT_EQ(addition_of("master")["state"], "CONCEPT_STATE_MASTERED");
  EXPECT_EQ(addition_of("crammer")["state"], "CONCEPT_STATE_READY");
  EXPECT_LT(addition_of("crammer")["proficiency"], addition_of("master")["proficiency"]);
  EXPECT_EQ(addition_of("forgetful")["state"], "CONCEPT_STATE_READY");
}

}  // namespace
}  // namespace cogd
