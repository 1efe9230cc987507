// The service as ops teams and scripts meet it: real processes, signals and ports.

#include "tests/end_to_end/service.h"

#include <csignal>
#include <filesystem>
#include <memory>
#include <regex>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "cli/output/cell_guard.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

TEST_F(Service, GivesTheResultsOfFitAlsoAfterBeingKilled) {
  OutputOf(Words{"cogd", "fit", "--predict", folder / "pairs.csv", "--out", folder / "fit"} +
           CourseFiles());
  const auto expect_results_of_fit = [&] {
    EXPECT_TRUE(OutputOf(Client({"proficiency"})) == ReadFile(folder / "fit/proficiency.csv"));
    EXPECT_TRUE(OutputOf(Client({"exercises"})) == ReadFile(folder / "fit/exercise_concepts.csv"));
    EXPECT_TRUE(OutputOf(Client({"predict", "--pairs", folder / "pairs.csv"})) ==
                ReadFile(folder / "fit/predictions.csv"));
  };
  ServeEmbedded();
  ImportAndTrain();
  expect_results_of_fit();
  KillServer();
  ServeEmbedded();
  expect_results_of_fit();
}

TEST_F(Service, GivesTheResultsOfFitWhereLaterAttemptsDisplaceEarlierOnes) {
  OutputOf({"cogd", "simulate", "--learning", "--out", folder / "", "--students", "60",
            "--exercises", "20", "--concepts", "3"});
  folder.Write("responses.csv", ReadFile(folder / "responses.csv") +
                                    "ann,exercise-01,0,2026-01-05\nann,exercise-01,1,2026-01-07\n");
  const std::string pairs = folder.Write("pairs.csv",
                                         "student_id,exercise_id,occurred_at\n"
                                         "ann,exercise-02,2026-01-06\nnew,exercise-02,\n"
                                         "ann,exercise-02,2026-01-04\nann,fresh,\n");
  const Words latest = {"--attempt-policy", "latest"};
  OutputOf(Words{"cogd", "fit", "--predict", pairs, "--out", folder / "fit"} + latest +
           CourseFiles());
  Serve({"--database-url", EmptyDatabase()});
  OutputOf(Client(Words{"courses", "create"} + latest));
  ImportAndTrain();
  EXPECT_TRUE(OutputOf(Client({"proficiency"})) == ReadFile(folder / "fit/proficiency.csv"));
  EXPECT_EQ(OutputOf(Client({"predict", "--pairs", pairs})),
            ReadFile(folder / "fit/predictions.csv"));
}

TEST_F(Service, KillDuringAnImportLosesNothingAcknowledgedAndARetryAddsNothingTwice) {
  constexpr int kRows = 150'000;
  std::string rows = "student_id,exercise_id,score\n";
  for (int row = 0; row < kRows; ++row) rows += "ann,e" + std::to_string(row % 7) + ",1\n";
  const Words import = {"import", "--responses", folder.Write("many.csv", rows)};
  const auto stored = [&] {
    return std::stoi(RunSql(EmbeddedUrl(), "SELECT count(*) FROM responses"));
  };

  ServeEmbedded();
  Process importing(Client(import));
  ASSERT_TRUE(Eventually([&] { return stored() >= 20'000; }));
  KillServer();
  const Exit interrupted = importing.Wait();
  std::smatch line;
  ASSERT_TRUE(std::regex_search(interrupted.err, line, std::regex("up to line (\\d+) are stored")))
      << interrupted.err;

  ServeEmbedded();
  EXPECT_GE(stored(), std::stoi(line[1]) - 1);
  OutputOf(Client(import));
  EXPECT_EQ(stored(), kRows);
}

TEST_F(Service, JobOutlivesTheProcessesThatTookIt) {
  const std::string url = EmptyDatabase();
  Serve({"--database-url", url, "--no-worker"});
  OutputOf(Client(Words{"import"} + CourseFiles()));
  Process waiting(Client({"train", "--wait"}));

  Process stopped({"cogd", "worker", "--database-url", url});
  stopped.AwaitLog("attempt 1");
  stopped.Signal(SIGTERM);
  EXPECT_EQ(stopped.Wait().code, 0);
  EXPECT_EQ(RunSql(url, "SELECT lease_expires_at <= now() FROM jobs"), "t");

  Process killed({"cogd", "worker", "--database-url", url});
  killed.AwaitLog("attempt 2");
  killed.Signal(SIGKILL);
  killed.Wait();
  RunSql(url, "UPDATE jobs SET lease_expires_at = now()");  // Rather than wait for it.

  const Process last({"cogd", "worker", "--database-url", url});
  EXPECT_THAT(waiting.Wait().out, EndsWith("1,succeeded,1\n"));
  EXPECT_EQ(RunSql(url, "SELECT attempt FROM jobs"), "3");
}

TEST_F(Service, SecondServerIsRefusedAndTheFirstStopsCleanly) {
  ServeEmbedded();
  EXPECT_THAT(RunToEnd(ServeCommand() + Words{"--data-dir", folder / "data"}),
              FieldsAre(1, "", HasSubstr("another cogd is using")));
  EXPECT_THAT(RunToEnd({"cogd", "serve", "--listen", address, "--metrics-listen", "127.0.0.1:0",
                        "--database-url", EmbeddedUrl()}),
              FieldsAre(1, "", HasSubstr("cannot listen on " + address)));
  server->Signal(SIGTERM);
  EXPECT_EQ(server->Wait().code, 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "data/postgres/postmaster.pid"));
  EXPECT_THAT(RunToEnd(Client({"exercises"})),
              FieldsAre(1, "", HasSubstr("is `cogd serve` running")));
}

TEST_F(Service, ReflectionAloneIsEnoughToDiagnoseANewStudent) {
  Serve({"--database-url", EmptyDatabase()});
  EXPECT_THAT(Grpcurl("grpc.health.v1.Health/Check", "{}"), HasSubstr("\"SERVING\""));
  ImportAndTrain();
  const auto diagnose = [&] {
    const std::string reply = Grpcurl("cogd.v1.DiagnosisService/BatchGetProficiency",
                                      R"({"course_id": "c", "student_ids": ["new"]})");
    const std::string field = "\"proficiency\":";
    return std::stod(reply.substr(reply.find(field) + field.size()));
  };
  for (const std::string exercise : {"exercise-001", "exercise-002", "exercise-003"}) {
    const double before = diagnose();
    Grpcurl(
        "cogd.v1.ResponseService/RecordResponses",
        R"({"course_id": "c", "responses": [{"student_id": "new", "score": 0, "exercise_id": ")" +
            exercise + "\"}]}");
    EXPECT_LT(diagnose(), before);
  }
}

TEST_F(Service, BadRowsAreListedByLineAndCounted) {
  Serve({"--database-url", EmptyDatabase()});
  const std::string file = folder.Write(
      "bad.csv",
      "student_id,exercise_id,score,event_id\na,e,1,x\na,e,7,\na,e,0,x\na,e,1,x\nb,e,0,\n");
  const Exit exit = RunToEnd(Client({"import", "--responses", file}));
  EXPECT_THAT(exit, FieldsAre(1, EndsWith("\n0,0,2,1,1,1\n"), HasSubstr("2 of the rows")));
  EXPECT_THAT(exit.err, HasSubstr("bad.csv line 3: score 7"));
  EXPECT_THAT(exit.err, HasSubstr("bad.csv line 4: event_id"));

  const std::string port = server->AwaitLog("metrics at http://127.0.0.1:");
  const std::string metrics = OutputOf(
      {"bash", "-c",
       R"(exec 3<>/dev/tcp/127.0.0.1/$0; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3)",
       port.substr(0, port.find('/'))});
  EXPECT_THAT(metrics, HasSubstr("cogd_responses_total{outcome=\"accepted\"} 2\n"));
  EXPECT_THAT(metrics, ContainsRegex("grpc_server_handled_total.grpc_code=\"OK\","
                                     "grpc_method=\"ImportResponses\"[^}]*\"bidi_stream\". 1\n"));
}

TEST_F(Service, PipedExportWithARowForEachConceptCountsEachAnswerOnce) {
  Serve({"--database-url", EmptyDatabase()});
  const std::string file = folder.Write(
      "export.csv", "user,exercise_id,score,skill\na,e,1,add\na,e,1,mul\na,e,1,add\na,e,1,mul\n");
  const Words piped = Words{"sh", "-c", R"(cat "$0" | "$@")", file} +
                      Client({"import", "--responses", "-", "--column", "student_id=user"});
  EXPECT_THAT(RunToEnd(piped), FieldsAre(0, EndsWith("\n0,0,2,2,0,0\n"), HasSubstr("100%")));
  EXPECT_THAT(OutputOf(piped), EndsWith("\n0,0,0,4,0,0\n"));
  EXPECT_THAT(RunToEnd(Client({"import", "--responses", "-", "--labels", "-"})),
              FieldsAre(2, "", HasSubstr("only one file")));
}

TEST_F(Service, WideSheetAndQMatrixMakeACourse) {
  Serve({"--database-url", EmptyDatabase()});
  const Words import =
      Client({"import", "--wide-responses", folder.Write("wide.csv", ",e1,e2\na,1,NA\nb,0,1\n"),
              "--q-matrix", folder.Write("q.csv", ",add,mul\ne1,1,0\ne2,1,1\n")});
  EXPECT_THAT(OutputOf(import), EndsWith("\n2,2,3,0,0,0\n"));
  EXPECT_THAT(OutputOf(import), EndsWith("\n0,2,0,3,0,0\n"));
  EXPECT_THAT(OutputOf(Client({"exercises"})),
              EndsWith("\ne1,add,1,given\ne2,add,1,given\ne2,mul,1,given\n"));
}

TEST_F(Service, StudentFlagTakesAnyIdAsItIs) {
  Serve({"--database-url", EmptyDatabase()});
  ImportAndTrain();
  for (const std::string& id : AwkwardIds()) {
    const std::string quoted =
        "\"" + std::regex_replace(GuardFormula(id), std::regex("\""), "\"\"") + "\"";
    OutputOf(
        Client({"import", "--literal-ids", "--responses",
                folder.Write("one.csv", "student_id,exercise_id,score\n" + quoted + ",e,1\n")}));
    // An unknown student would get a note.
    const std::string cell = GuardFormula(id);
    EXPECT_THAT(
        RunToEnd(Client({"proficiency", "--student", id})),
        FieldsAre(0, ::testing::AnyOf(HasSubstr("\n" + cell + ","), HasSubstr(quoted)), ""));
  }
  EXPECT_THAT(OutputOf(Client({"proficiency", "--student", "7", "--student", "007"})),
              ContainsRegex("\n7,.*\n007,"));
}

}  // namespace
}  // namespace cogd
