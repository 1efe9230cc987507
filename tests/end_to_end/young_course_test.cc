// A course from its first answer on, and the retraining that keeps it fresh.

#include <string>
#include <vector>

#include <absl/strings/str_split.h>

#include "tests/end_to_end/service.h"
#include "tests/support/eventually.h"
#include "tests/support/report_data.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class GrowingCourse : public Service {
 protected:
  void Start(const Words& settings) {
    Serve({"--database-url", url});
    OutputOf(Client(Words{"courses", "create"} + settings));
    OutputOf(Client(
        {"import", "--concepts", folder / "concepts.csv", "--labels", folder / "labels.csv"}));
  }

  // Sends the next rows of the simulated course.
  void Send(int count) {
    std::string rows = lines[0] + "\n";
    for (; count > 0; --count) rows += lines.at(next++) + "\n";
    OutputOf(Client({"import", "--responses", folder.Write("part.csv", rows)}));
  }

  std::string ActiveModel() const {
    return Grpcurl("cogd.v1.TrainingService/GetModel", R"({"course_id": "c"})");
  }

  std::string url = EmptyDatabase();
  std::vector<std::string> lines = absl::StrSplit(ReadFile(folder / "responses.csv"), '\n');
  size_t next = 1;
};

TEST_F(GrowingCourse, RetrainsAsItsAnswersMultiplyAndSaysHowWellFoundedItIs) {
  Start({"--debounce", "0s"});
  const auto trains_on = [&](int answers) {
    return Eventually([&] {
      return RunSql(url, "SELECT coalesce(max(answer_count), 0) FROM models") ==
             std::to_string(answers);
    });
  };
  Send(1);
  ASSERT_TRUE(trains_on(1));
  EXPECT_THAT(ActiveModel(), HasSubstr("FOUNDATION_THIN"));
  EXPECT_THAT(Grpcurl("cogd.v1.DiagnosisService/SelectNextExercises",
                      R"({"course_id": "c", "stopping": {"mastery_confidence": 0.9}})"),
              HasSubstr("exercise_id"));
  Send(900);
  ASSERT_TRUE(trains_on(901));
  EXPECT_THAT(OutputOf(Client({"models", "list", "--details"})), HasSubstr(",fair,"));
}

TEST_F(GrowingCourse, StartsWarmOnlyWhenAskedAndNeverFromAnErasedStudent) {
  Start({"--retrain-automatically", "false"});
  const auto train = [&](const Words& flags) {
    OutputOf(Client(Words{"train", "--wait"} + flags));
    return ActiveModel();
  };
  Send(5000);
  EXPECT_THAT(train({"--warm"}), Not(HasSubstr("warm")));
  Send(300);
  const std::string warm = train({"--warm"});
  EXPECT_THAT(warm, HasSubstr(R"("warm": true)"));
  EXPECT_THAT(warm, HasSubstr("active_log_loss"));
  EXPECT_THAT(warm, HasSubstr(R"("answer_count": "5300")"));
  EXPECT_THAT(train({}), Not(HasSubstr("warm")));
  Grpcurl("cogd.v1.ResponseService/EraseStudent",
          R"({"course_id": "c", "student_id": "student-001"})");
  EXPECT_THAT(train({"--warm"}), Not(HasSubstr("warm")));
}

TEST_F(GrowingCourse, CommandsWorkBeforeAnyTraining) {
  Start({"--retrain-automatically", "false"});
  EXPECT_THAT(OutputOf(Client({"next", "--goal", "learn"})), HasSubstr("exercise-"));
  Send(200);
  OutputOf(Client({"groups", "update", "--group", "g", "--add", "student-001"}));
  for (const Words& choice : {Words{}, Words{"--group", "g"}, Words{"--student", "student-001"}}) {
    OutputOf(Words{"cogd", "report", "--server", address, "--course", "c", "--out",
                   folder / "report.html"} +
             choice);
    EXPECT_THAT(ReportData(folder / "report.html").dump(), HasSubstr("\"proficiency\":"));
  }
}

TEST_F(GrowingCourse, ImportWarnsIfOnlySomeRowsHaveTimes) {
  Start({});
  const auto account = [&](const std::string& first, const std::string& second) {
    const std::string rows =
        "student_id,exercise_id,score,occurred_at\nann,a,1," + first + "\nann,b,0," + second + "\n";
    const auto ended =
        RunToEnd(Client({"import", "--dry-run", "--responses", folder.Write("part.csv", rows)}));
    return ended.out + ended.err;
  };
  EXPECT_THAT(account("2026-01-05", ""),
              HasSubstr("no time is given for 1 of the responses, as at "));
  EXPECT_THAT(account("2026-01-05", "2026-01-06") + account("", ""),
              Not(HasSubstr("no time is given")));
}

TEST_F(GrowingCourse, CallersAreToldWhyThereIsNoModel) {
  Start({"--retrain-automatically", "false"});
  RunSql(url, R"sql(
      INSERT INTO jobs (course_key, job_id, is_automatic, state, failure, ended_at)
      SELECT course_key, 1, true, 'rejected', 'it predicts worse than plain IRT', now() FROM courses)sql");
  EXPECT_THAT(RunToEnd(Client({"proficiency"})).err, HasSubstr("these results rest on priors"));
  EXPECT_THAT(RunToEnd(Client({"labels", "suggest"})).err,
              HasSubstr("job 1 was rejected: it predicts worse than plain IRT"));
}

}  // namespace
}  // namespace cogd
