// The dashboards and alerts of ops/, in a real Prometheus.
#include <filesystem>
#include <format>
#include <memory>
#include <string>

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/service.h"
#include "tests/support/eventually.h"
#include "tests/support/own_postgres.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

class Monitoring : public Service {
 protected:
  void SetUp() override {
    if (RunToEnd({"promtool", "--version"}).code != 0) GTEST_SKIP() << "promtool is not on PATH";
  }

  void Scrape() {
    const std::string target = server->AwaitLog("metrics at http://");
    const std::string settings = std::format(R"yaml(
global: {{scrape_interval: 3s, evaluation_interval: 1s}}
rule_files: ["{}/ops/rules.yml"]
scrape_configs: [{{job_name: cogd-server, static_configs: [{{targets: ["{}"]}}]}}]
)yaml",
                                             COGD_SOURCE_DIR, target.substr(0, target.find('/')));
    prometheus = std::make_unique<Process>(
        Words{"prometheus", "--config.file", folder.Write("prometheus.yml", settings),
              "--storage.tsdb.path", folder / "series", "--web.listen-address", "127.0.0.1:0"});
    prometheus_url = "http://" + prometheus->AwaitLog("msg=\"Listening on\" address=");
    prometheus->AwaitLog("ready to receive");
  }

  // A line for each series.
  std::string Ask(const std::string& query) const {
    return OutputOf({"promtool", "query", "instant", prometheus_url, query});
  }

  bool ComesToFire(const std::string& alert) const {
    return Eventually([&] {
      absl::SleepFor(absl::Milliseconds(500));
      return ::testing::Value(Ask("ALERTS{alertstate='firing'}"), HasSubstr(alert));
    });
  }

  std::unique_ptr<Process> prometheus;
  std::string prometheus_url;
};

TEST_F(Monitoring, EveryAlertHasAPassingTestAndARunbook) {
  const std::string ops = COGD_SOURCE_DIR "/ops/";
  OutputOf({"promtool", "test", "rules", ops + "rules_test.yml"});
  std::istringstream rules(ReadFile(ops + "rules.yml"));
  int alerts = 0;
  for (std::string word; rules >> word;) {
    if (word != "alert:" || !(rules >> word)) continue;
    ++alerts;
    EXPECT_THAT(ReadFile(ops + "rules_test.yml"), HasSubstr("alertname: " + word + "\n"));
    EXPECT_THAT(ReadFile(ops + "runbooks.md"), HasSubstr("## " + word + "\n"));
  }
  EXPECT_GT(alerts, 0);
}

TEST_F(Monitoring, EveryPanelHasData) {
  ServeEmbedded();
  Scrape();
  ImportAndTrain();
  OutputOf(Client({"import", "--responses",
                   folder.Write("later.csv", "student_id,exercise_id,score\na,e,1\nb,e,0\n")}));
  for (const char* name : {"service", "models"}) {
    const auto dashboard = nlohmann::json::parse(
        ReadFile(std::format("{}/ops/dashboards/{}.json", COGD_SOURCE_DIR, name)));
    for (const auto& panel : dashboard.at("panels")) {
      for (const auto& target : panel.at("targets")) {
        const std::string query =
            absl::StrReplaceAll(target.at("expr").get<std::string>(), {{"$__rate_interval", "1m"}});
        ASSERT_TRUE(Eventually([&] {
          OutputOf(Client({"proficiency", "--student", "student-001"}));
          return ::testing::Value(Ask(query), ::testing::ContainsRegex("=> [0-9]"));
        })) << query;
      }
    }
  }
  EXPECT_EQ(Ask("count(ALERTS)"), "\n");
}

TEST_F(Monitoring, FailingJobAndStoppedPostgresFireTheirAlerts) {
  auto postgres = std::make_unique<OwnPostgres>();
  Serve({"--database-url", postgres->url(), "--job-memory-mb", "1"});
  Scrape();
  OutputOf(Client(Words{"import"} + CourseFiles()));
  EXPECT_EQ(RunToEnd(Client({"train", "--wait"})).code, 1);
  EXPECT_TRUE(ComesToFire("CogdJobFailed"));

  postgres.reset();
  EXPECT_EQ(RunToEnd(Client({"exercises"})).code, 1);
  EXPECT_TRUE(ComesToFire("CogdDatabaseDown"));
  EXPECT_THAT(Ask("grpc_server_handled_total{grpc_code='Unavailable'}"), HasSubstr("=> 1"));
}

}  // namespace
}  // namespace cogd
