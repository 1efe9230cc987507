// Backups, and what earlier releases have stored.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "tests/end_to_end/service.h"
#include "tests/support/eventually.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;

using StoredData = Service;

std::filesystem::path FixtureOf(int schema) {
  return absl::StrCat(COGD_SOURCE_DIR "/tests/fixtures/schema-", schema);
}

// The URL of a new database that holds the fixture.
std::string Restored(int schema) {
  std::string url = EmptyDatabase();
  OutputOf(
      {"cogd", "restore", "--from", FixtureOf(schema) / "database.dump", "--database-url", url});
  return url;
}

TEST_F(StoredData, RestoredBackupGivesIdenticalReplies) {
  const auto replies = [&] {
    std::string all;
    for (const char* method :
         {"Course.GetCourse", "Course.GetConceptTree", "Response.ListResponses",
          "Exercise.ListExercises", "Exercise.GetCoverage", "Diagnosis.ListProficiency",
          "Diagnosis.ListProficiencySnapshots", "Diagnosis.SelectNextExercises",
          "Training.ListJobs", "Training.ListModels", "Training.GetTrainingRecord"}) {
      all += Grpcurl("cogd.v1." + absl::StrReplaceAll(method, {{".", "Service/"}}),
                     R"({"course_id": "c"})");
    }
    return all + OutputOf(Client({"responses", "list", "--show-voided"}));
  };
  ServeEmbedded();
  ImportAndTrain();
  OutputOf(Client({"responses", "void", "--exercise", "exercise-01"}));
  // Otherwise it may yet store the live accuracy of the priors.
  ServeEmbedded();
  const std::string before = replies();
  OutputOf(Words{"cogd", "backup", "--out", folder / "backup"} + Place());

  for (const Words& place :
       {Words{"--data-dir", folder / "new"}, Words{"--database-url", EmptyDatabase()}}) {
    const Words restore = Words{"cogd", "restore", "--from", folder / "backup"} + place;
    OutputOf(restore);
    EXPECT_THAT(RunToEnd(restore), FieldsAre(1, "", HasSubstr("cogd has used this database")));
    Serve(place);
    EXPECT_EQ(replies(), before);
    EXPECT_THAT(OutputOf(Client({"import", "--responses", folder / "responses.csv"})),
                HasSubstr("\n0,0,0,"));
  }
}

TEST_F(StoredData, PasswordIsNotAmongTheArgumentsOfPgDump) {
  folder.Write("postgres", "");
  std::filesystem::permissions(folder.Write("pg_dump", "#!/bin/sh\necho \"$PGPASSWORD $5\""),
                               std::filesystem::perms::owner_all);
  EXPECT_EQ(OutputOf({"COGD_POSTGRES_BIN=" + folder / "", "cogd", "backup", "--out", folder / "out",
                      "--database-url", "postgresql://ann:secret@/maths"}),
            "secret user='ann' dbname='maths' \n");
}

TEST_F(StoredData, TruncatedBackupRestoresNothing) {
  const std::string whole = ReadFile(FixtureOf(3) / "database.dump");
  const std::string url = EmptyDatabase();
  EXPECT_EQ(RunToEnd({"cogd", "restore", "--database-url", url, "--from",
                      folder.Write("cut", whole.substr(0, whole.size() - 500))})
                .code,
            1);
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "0");
}

// A model of format 1 is factored when it is loaded, which moves its numbers a little.
void ExpectNearlyTheSame(const std::string& table, const std::string& expected) {
  const std::vector<std::string> cells = absl::StrSplit(table, absl::ByAnyChar(",\n"));
  const std::vector<std::string> expected_cells = absl::StrSplit(expected, absl::ByAnyChar(",\n"));
  ASSERT_EQ(cells.size(), expected_cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] == expected_cells[i]) continue;
    EXPECT_NEAR(std::stod(cells[i]), std::stod(expected_cells[i]), 0.02) << i;
  }
}

// A fixture is a backup, and beside it what each command printed when it was made. Release 0.1.0
// has schema 3, 0.2.0 has schema 8, and 0.3.0 has schema 13.
TEST_F(StoredData, DatabaseOfEveryReleaseOpensWholeAndTrainsAgain) {
  for (const int schema : {3, 8, 13}) {
    const Words place = {"--database-url", Restored(schema)};
    Serve(place + Words{"--no-worker"});
    for (const auto& file : std::filesystem::directory_iterator(FixtureOf(schema))) {
      if (file.path().extension() != ".csv") continue;
      std::string expected = ReadFile(file.path());
      const std::string printed =
          OutputOf(Client(absl::StrSplit(file.path().stem().string(), '-')));
      if (schema == 3 && file.path().stem() == "jobs-list") {
        // The upgrade has queued a job, which is listed first.
        const std::vector<std::string> lines = absl::StrSplit(printed, '\n');
        EXPECT_THAT(lines.at(1), ::testing::StartsWith("3,waiting,"));
        expected.insert(expected.find('\n') + 1, lines.at(1) + '\n');
      }
      if (schema < 13 && printed.find(",choice\n") < printed.find('\n')) {
        // This column is newer than those fixtures.
        expected = absl::StrReplaceAll(expected, {{"\n", ",\n"}});
        expected.insert(expected.find('\n'), "choice");
      }
      if (schema == 3 && file.path().stem() == "proficiency") {
        ExpectNearlyTheSame(printed, expected);
      } else {
        EXPECT_EQ(printed, expected) << file;
      }
    }
    Serve(place);
    EXPECT_THAT(OutputOf(Client({"train", "--wait"})), HasSubstr(",succeeded,"));
  }
}

TEST_F(StoredData, CourseThatServesAModelOfFormatOneIsTrainedAgainUnasked) {
  const std::string url = Restored(3);
  Serve({"--database-url", url});
  EXPECT_TRUE(Eventually([&] {
    return RunSql(url, "SELECT state FROM jobs WHERE job_id = 3 AND is_automatic") == "succeeded";
  }));
  // The fixture has its first model pinned.
  EXPECT_THAT(OutputOf(Client({"models", "list"})),
              ::testing::AllOf(HasSubstr("\n3,no,no,3,"), HasSubstr("\n1,yes,yes,1,")));
}

TEST_F(StoredData, UpgradeGivesTheActiveModelTheNormsThatATrainingWouldHave) {
  const std::string url = Restored(8);
  RunSql(url, "CREATE TABLE trained AS SELECT * FROM models WHERE model_version = 5");
  RunSql(url, "UPDATE models SET norm_counts = '{}', norm_means = '{}', norm_squares = '{}'");
  OutputOf({"cogd", "migrate", "--database-url", url});
  EXPECT_EQ(RunSql(url, R"sql(
      SELECT count(*) FROM models JOIN trained USING (model_version),
             unnest(models.norm_means || models.norm_squares,
                    trained.norm_means || trained.norm_squares) AS pair (made, expected)
      WHERE models.norm_counts = trained.norm_counts AND abs(made - expected) < 1e-6)sql"),
            "12");
}

TEST_F(StoredData, ResponsesFromBeforeTheListOfChangesAreInItAtAnyWatermark) {
  for (const char* watermark : {"17", "0"}) {
    const std::string url = Restored(8);
    RunSql(url, absl::StrCat("UPDATE courses SET unstamped_watermark = ", watermark));
    Serve({"--database-url", url, "--no-worker"});
    EXPECT_EQ(std::ranges::count(OutputOf(Client({"responses", "changes"})), '\n'),
              std::ranges::count(ReadFile(FixtureOf(8) / "responses-changes.csv"), '\n'));
  }
}

TEST_F(StoredData, RecordsOfSchemaEightOpenWhole) {
  Serve({"--database-url", Restored(8)});
  EXPECT_THAT(OutputOf(Client({"exercises", "--records"})),
              HasSubstr("\nexercise-02,retired,4,0.75,"));
  EXPECT_THAT(Grpcurl("cogd.v1.ExerciseService/ListExercises",
                      R"({"course_id": "c", "record_view": "RECORD_VIEW_FULL"})"),
              HasSubstr("-0.25"));
  EXPECT_THAT(Grpcurl("cogd.v1.CourseService/GetConceptTree", R"({"course_id": "c"})"),
              HasSubstr("Sums, with carrying"));
}

}  // namespace
}  // namespace cogd
