// Prerequisites, groups and exports, from the command line.

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/service.h"
#include "tests/support/report_data.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

class Classroom : public Service {
 protected:
  nlohmann::json Rows(const Words& words) const {
    Words command = Client(words);
    command.back() = "json";
    return nlohmann::json::parse(OutputOf(command));
  }

  std::string ErrorOf(const Words& words) const { return RunToEnd(Client(words)).err; }
};

TEST_F(Classroom, PrerequisitesAreImportedFollowedAndUndone) {
  ServeEmbedded();
  const std::string cycle = folder.Write("cycle.csv",
                                         "concept_id,prerequisite_id\n"
                                         "angles,addition\naddition,angles\n");
  EXPECT_THAT(
      ErrorOf(Words{"import", "--prerequisites", cycle} + CourseFiles()),
      ::testing::HasSubstr(R"(cycle.csv line 3: the prerequisites form a cycle: "addition")"));
  ImportAndTrain();
  OutputOf(Client({"courses", "update", "--retrain-automatically", "false"}));
  const std::string typed = folder.Write("typed.csv",
                                         "\xEF\xBB\xBF"
                                         "Concept ID;Prerequisite ID\r\nAddition;\r\n"
                                         "Angles;\"addition; division\"\r\ndivision ;addition\r\n");
  EXPECT_EQ(Rows({"import", "--prerequisites", typed})[0]["prerequisites"], 3);
  EXPECT_EQ(Rows({"prerequisites"})[0]["verdict"], "unknown");
  const nlohmann::json pick = Rows({"next", "--goal", "learn", "--concept", "angles"})[0];
  EXPECT_EQ(pick["reason"], "ready");
  EXPECT_EQ(pick["reason_concept_id"], "addition");
  EXPECT_THAT(OutputOf(Client({"proficiency", "--student", "new", "--details"})),
              ::testing::ContainsRegex("new,angles,.*,blocked,\"addition;division\",1,"));
  OutputOf(Client({"train", "--wait", "--warm"}));
  EXPECT_GT(Rows({"prerequisites"})[0]["students"], 30);
  OutputOf(Client({"imports", "undo", "--import-id", "2"}));
  EXPECT_EQ(Rows({"prerequisites"}).size(), 0);
}

TEST_F(Classroom, ClassThatMissedALessonIsFoundAndReported) {
  ServeEmbedded();
  OutputOf(Client(Words{"import"} + CourseFiles()));
  const std::vector<std::string> labels =
      absl::StrSplit(ReadFile(folder / "truth/labels.csv"), '\n');
  std::string roster = "class,student_id,name\n7<b>,absent,Nobody\n";
  std::string answers = "student_id,exercise_id,score\n";
  for (int student = 0; student < 20; ++student) {
    absl::StrAppend(&roster, "7<b>,<i>", student, ",A name\n");
    for (size_t line = 1; line + 1 < labels.size(); ++line) {
      absl::StrAppend(&answers, "<i>", student, ",", labels[line].substr(0, labels[line].find(',')),
                      labels[line].ends_with(",angles") ? ",0\n" : ",1\n");
    }
  }
  OutputOf(Client({"import", "--responses", folder.Write("class.csv", answers), "--labels",
                   folder / "truth/labels.csv"}));
  OutputOf(Client({"train", "--wait"}));
  OutputOf(Client({"groups", "import", "--groups", folder.Write("roster.csv", roster), "--column",
                   "group_id=class"}));
  const std::string members = OutputOf(Client({"groups", "members"}));
  OutputOf(Client({"groups", "delete", "--group", "7<b>"}));
  OutputOf(Client({"groups", "import", "--groups", folder.Write("again.csv", members)}));
  EXPECT_EQ(OutputOf(Client({"groups", "list"})), "group_id,group_name,students\n7<b>,,21\n");

  const Words group = {"--group", "7<b>"};
  const nlohmann::json concepts = Rows(Words{"groups", "summary"} + group);
  for (const nlohmann::json& row : concepts) {
    EXPECT_EQ(row["lags"], row["concept_id"] == "angles" ? "yes" : "no") << row;
  }
  const nlohmann::json student = Rows(Words{"groups", "summary", "--by-student"} + group)[0];
  EXPECT_EQ(student["needs"], "angles");
  EXPECT_EQ(student["small_group_concept_id"], "angles");
  EXPECT_EQ(Rows(Words{"proficiency"} + group).size(), 21 * concepts.size());
  EXPECT_EQ(Rows(Words{"history", "--concept", "angles", "--max-points", "2"} + group).size(), 40);
  EXPECT_LT(Rows({"explain", "--student", "<i>0", "--concept", "angles"})[0]["effect"], 0);

  OutputOf(Words{"cogd", "report", "--server", address, "--course", "c", "--out", folder / "r.html",
                 "--since", "2020-01-01"} +
           group);
  const nlohmann::json report = ReportData(folder / "r.html")["group"];
  EXPECT_EQ(report["summary"]["group"]["groupId"], "7<b>");
  EXPECT_EQ(report["summary"]["laggingConceptIds"], Words{"angles"});
  EXPECT_EQ(report["summary"]["students"].size(), 21);
  EXPECT_FALSE(report["summary"].contains("conceptsAlike"));
  EXPECT_EQ(report["cohort"]["rows"].size(), 20);
  EXPECT_FALSE(report.contains("startTime"));  // The answers have no times.
}

TEST_F(Classroom, ExportsOfAnUpgradedCourseStartWithAllThatItHad) {
  const Words place = {"--database-url", EmptyDatabase()};
  const std::string dump = COGD_SOURCE_DIR "/tests/fixtures/schema-3/database.dump";
  OutputOf(Words{"cogd", "restore", "--from", dump} + place);
  Serve(place);
  const nlohmann::json first = Rows({"responses", "changes"});
  EXPECT_EQ(first.size(), Rows({"responses", "list", "--show-voided"}).size());
  const Words later = {"responses", "changes", "--since-watermark",
                       first.back()["watermark"].dump()};
  EXPECT_EQ(Rows(later).size(), 0);

  OutputOf(Client(
      {"import", "--responses", folder.Write("new.csv", "student_id,exercise_id,score\na,b,1\n")}));
  const nlohmann::json recorded = Rows(later).at(0);
  EXPECT_EQ(recorded["change"], "recorded");
  OutputOf(Client({"imports", "undo", "--import-id", "1"}));
  const nlohmann::json erased = Rows(later).at(0);
  EXPECT_EQ(erased["change"], "erased");
  EXPECT_EQ(erased["response_id"], recorded["response_id"]);
  EXPECT_EQ(erased["student_id"], nullptr);

  OutputOf(Client({"train", "--wait"}));
  const nlohmann::json model = Rows({"models", "list"})[0];
  // The fixture has an earlier one pinned.
  OutputOf(Client({"models", "activate", "--model-version", model["model_version"].dump()}));
  for (const Words& command :
       {Words{"snapshots"}, Words{"exercises", "--parameters"}, Words{"exercises", "--details"},
        Words{"proficiency", "--details"}}) {
    const nlohmann::json row = Rows(command).at(0);
    EXPECT_EQ(row["model_version"], model["model_version"]);
    EXPECT_EQ(row["watermark"], erased["watermark"]);
  }
}

}  // namespace
}  // namespace cogd
