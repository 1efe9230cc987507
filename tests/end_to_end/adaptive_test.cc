// Adaptive tests against a real server, from the command line and from the Python example.

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "tests/end_to_end/service.h"

namespace cogd {
namespace {

using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

class TrainedService : public Service {
 protected:
  TrainedService() {
    ServeEmbedded();
    ImportAndTrain();
  }
};

TEST_F(TrainedService, NextSelectsStopsAndNamesMistakes) {
  const std::string pool =
      folder.Write("pool.csv", "Exercise_ID\r\nexercise-01\r\nexercise-02\r\n[a=b]\r\nexercise-04");
  const std::string enemies =
      folder.Write("enemies.csv", "set_id,exercise_id\nx,exercise-01\nx,exercise-02\n");
  const Words test = {"next", "--pool",    pool,          "--enemies", enemies,          "--count",
                      "3",    "--exclude", "exercise-04", "--answer",  "exercise-01=0,5"};
  EXPECT_THAT(
      RunToEnd(Client(test)),
      FieldsAre(0,
                MatchesRegex("exercise_id,predicted_score,expected_gain,concept_ids,"
                             "model_version,stop_reason\n\\[a=b],0\\.[0-9]+,0\\.[0-9]+,,1,\n"),
                HasSubstr("1 answered; 1 excluded; 1 barred by enemy_sets[0]")));
  EXPECT_EQ(OutputOf(Client(test + Words{"--answer", "exercise-02=3/4"})),
            OutputOf(Client(test + Words{"--answer", "exercise-02=0.75"})));
  EXPECT_THAT(OutputOf(Client(test + Words{"--answer", "[a=b]=1"})),
              EndsWith("\n,,,,1,empty_pool\n"));
  EXPECT_THAT(OutputOf(Client(test + Words{"--max-length", "1"})), EndsWith(",1,length\n"));
  OutputOf(Client({"import", "--labels", folder / "truth/labels.csv"}));
  EXPECT_THAT(OutputOf(Client({"next", "--student", "new", "--quota", "angles=1:"})),
              HasSubstr(",angles,"));
  EXPECT_THAT(OutputOf(Client({"next", "--student", "student-001", "--goal", "practise",
                               "--concept", "volume", "--allow-repeats"})),
              ::testing::ContainsRegex(",\"?volume"));

  for (const auto& [flags, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--answer", "exercise-01"}, "--answer exercise-01: write EXERCISE=SCORE"},
           {{"--answer", "exercise-01=7"}, "with a score from 0 to 1"},
           {{"--quota", "angles=2"}, "--quota angles=2: write CONCEPT=MIN:MAX"},
           {{"--quota", "angles=50:"}, "(\"angles\") needs 50 more"},
           {{"--model-version", "2"}, "2"}}) {
    EXPECT_THAT(RunToEnd(Client(Words{"next"} + flags)), FieldsAre(1, "", HasSubstr(cause)));
  }
}

TEST_F(TrainedService, PythonExampleGivesAWholeTestAndStoresItsAnswers) {
  const std::string example = COGD_SOURCE_DIR "/examples/adaptive_test/adaptive_test.py";
  const std::string said =
      OutputOf({"python", example, "--server", address, "--course", "c", "--student", "ann",
                "--concept", "algebra", "--simulate", "1"});
  EXPECT_THAT(said, MatchesRegex("(exercise-[0-9]+: expected [0-9.]+, got 1\n){5,30}"
                                 "Stopped: STOP_REASON_PRECISION\nalgebra: 0\\.[89].*"));

  const std::string stored = OutputOf(Client({"proficiency", "--student", "ann"}));
  const std::string row = "ann,algebra,";
  EXPECT_NEAR(std::stod(stored.substr(stored.find(row) + row.size())),
              std::stod(said.substr(said.rfind(": ") + 2)), 0.0051);
}

}  // namespace
}  // namespace cogd
