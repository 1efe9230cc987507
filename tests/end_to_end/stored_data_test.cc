// Backups, and what earlier releases have stored.
#include <filesystem>
#include <string>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "tests/end_to_end/service.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;

using StoredData = Service;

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
  const std::string before = replies();
  OutputOf({"cogd", "backup", "--data-dir", folder / "data", "--out", folder / "backup"});

  for (const Words& place :
       {Words{"--data-dir", folder / "new"}, Words{"--database-url", EmptyDatabase()}}) {
    const Words restore = Words{"cogd", "restore", "--from", folder / "backup"} + place;
    OutputOf(restore);
    EXPECT_THAT(RunToEnd(restore), FieldsAre(1, "", HasSubstr("cogd has used this database")));
    Serve(place);
    EXPECT_TRUE(replies() == before);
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
  const std::string whole = ReadFile(COGD_SOURCE_DIR "/tests/fixtures/schema-2/database.dump");
  const std::string url = EmptyDatabase();
  EXPECT_EQ(RunToEnd({"cogd", "restore", "--database-url", url, "--from",
                      folder.Write("cut", whole.substr(0, whole.size() - 500))})
                .code,
            1);
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "0");
}

// A fixture is a backup, and beside it what each command printed when it was made.
TEST_F(StoredData, DatabaseOfEverySchemaOpensWholeAndTrainsAgain) {
  constexpr int kLastReleasedSchema = 8;
  for (int schema = 1; schema <= kLastReleasedSchema; ++schema) {
    const std::filesystem::path fixture =
        COGD_SOURCE_DIR "/tests/fixtures/schema-" + std::to_string(schema);
    const Words place = {"--database-url", EmptyDatabase()};
    OutputOf(Words{"cogd", "restore", "--from", fixture / "database.dump"} + place);
    Serve(place);
    for (const auto& file : std::filesystem::directory_iterator(fixture)) {
      if (file.path().extension() != ".csv") continue;
      EXPECT_EQ(OutputOf(Client(absl::StrSplit(file.path().stem().string(), '-'))),
                ReadFile(file.path()))
          << file;
    }
    EXPECT_THAT(OutputOf(Client({"train", "--wait"})), HasSubstr(",succeeded,"));
  }
}

TEST_F(StoredData, RecordsOfSchemaFiveOpenWhole) {
  const Words place = {"--database-url", EmptyDatabase()};
  const std::string dump = COGD_SOURCE_DIR "/tests/fixtures/schema-5/database.dump";
  OutputOf(Words{"cogd", "restore", "--from", dump} + place);
  Serve(place);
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
