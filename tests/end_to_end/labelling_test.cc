// The work of someone who labels exercises, through the command line.

#include <algorithm>
#include <map>
#include <regex>
#include <string>

#include <gmock/gmock.h>

#include "cli/output/table_writer.h"
#include "cli/tables/table_reader.h"
#include "tests/end_to_end/service.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/report_data.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Labeller : public Service {
 protected:
  Labeller() {
    OutputOf({"cogd", "simulate", "--out", folder / "", "--students", "300", "--exercises", "120",
              "--concepts", "6", "--answers-per-student", "30"});
    Serve({"--database-url", EmptyDatabase()});
  }

  Words Plain(const Words& words) const {
    return Words{"cogd"} + words + Words{"--server", address, "--course", "c"};
  }

  std::string Run(const Words& words) const { return OutputOf(Client(words)); }

  void ImportLabels(const std::string& text) const {
    Run({"import", "--labels", folder.Write("sheet.csv", text)});
  }

  // From one column to another.
  std::map<std::string, std::string> Read(const std::string& text, std::string_view key,
                                          std::string_view value) const {
    TableReader row = Must(TableReader::Open(folder.Write("read.csv", text), {{key, value}},
                                             {.has_literal_ids = true}));
    std::map<std::string, std::string> cells;
    Must(row.ForEach([&] {
      cells.emplace(row[key], row[value]);
      return absl::OkStatus();
    }));
    return cells;
  }
};

TEST_F(Labeller, StartsFromNoLabelsAndSoonHasAll) {
  Run({"import", "--responses", folder / "responses.csv", "--concepts", folder / "concepts.csv"});
  EXPECT_THAT(RunToEnd(Client({"labels", "suggest"})), FieldsAre(1, "", HasSubstr("cogd train")));
  EXPECT_THAT(Run({"labels", "coverage"}), HasSubstr(",0,0,0,0,no,,,\n"));
  Run({"train", "--wait"});

  const auto truth = Read(ReadFile(folder / "truth/labels.csv"), "exercise_id", "concept_id");
  std::string sheet = Run({"labels", "suggest", "--count", "8"});
  for (const auto& [id, leaf] : truth) {
    if (const size_t at = sheet.find(id + ",,"); at != std::string::npos) {
      sheet.insert(at + id.size() + 1, leaf);
    }
  }
  ImportLabels(sheet);
  Run({"train", "--wait"});
  EXPECT_THAT(Run({"labels", "coverage"}), Not(HasSubstr(",no,")));
  int hits = 0;
  for (const auto& [id, leaf] : Read(Run({"exercises"}), "exercise_id", "concept_id")) {
    hits += truth.at(id) == leaf ? 1 : 0;
  }
  EXPECT_GE(hits, 110);
}

TEST_F(Labeller, WrongLabelIsSuspectedAndARuledOutConceptStaysOutAfterTraining) {
  Run({"import", "--responses", folder / "responses.csv", "--concepts", folder / "concepts.csv",
       "--labels", folder / "truth/labels.csv"});
  const auto truth = Read(ReadFile(folder / "truth/labels.csv"), "exercise_id", "concept_id");
  const std::string& leaf = truth.at("exercise-001");
  const auto other =
      std::ranges::find_if(truth, [&](const auto& each) { return each.second != leaf; });
  ImportLabels("exercise_id,concept_id,ruled_out_concept_id\nexercise-001," + other->second +
               ",\n" + other->first + ",," + other->second + "\n");
  Run({"train", "--wait"});
  EXPECT_EQ(
      Read(Run({"labels", "suspects"}), "exercise_id", "likelier_concept_id").at("exercise-001"),
      leaf);
  EXPECT_THAT(Run({"exercises"}), Not(HasSubstr(other->first + "," + other->second)));
  EXPECT_THAT(Run({"labels", "export"}),
              HasSubstr(other->first + ",," + other->second + ",given,"));
}

TEST_F(Labeller, AnyIdComesBackThroughTrainingTheSheetAndTheReport) {
  const Words ids = AwkwardIds();
  Must(WriteCsvFile(folder / "all.csv", {"student_id", "exercise_id", "concept_id", "score"},
                    [&](TableWriter& table) {
                      for (const std::string& id : ids) table.Add({id, id, id, 1});
                    }));
  Run({"import", "--responses", folder / "all.csv", "--labels", folder / "all.csv", "--concepts",
       folder / "all.csv", "--literal-ids"});
  Run({"train", "--wait"});
  std::map<std::string, std::string> same;
  for (const std::string& id : ids) same[id] = id;
  const std::string sheet = OutputOf(Plain({"labels", "export"}));
  EXPECT_EQ(Read(sheet, "exercise_id", "concept_id"), same);
  EXPECT_THAT(sheet, HasSubstr("\n'=1+1,'=1+1,"));
  EXPECT_EQ(Read(Run({"proficiency"}), "student_id", "concept_id").size(), ids.size());

  const std::string edited = std::regex_replace(sheet, std::regex("\n'007,'007,"), "\n'007,,");
  Run({"import", "--labels", folder.Write("edited.csv", edited), "--literal-ids"});
  same["007"] = "";
  EXPECT_EQ(Read(Run({"labels", "export"}), "exercise_id", "concept_id"), same);

  OutputOf(Plain({"report", "--student", "<script>", "--out", folder / "one.html"}));
  const nlohmann::json report = ReportData(folder / "one.html");
  EXPECT_EQ(report["student"]["student"]["studentId"], "<script>");
  EXPECT_EQ(report["concepts"].size(), ids.size());
  EXPECT_THAT(RunToEnd(Plain({"report", "--student", "nobody"})),
              FieldsAre(1, "", HasSubstr("\"nobody\" has no responses")));
}

TEST_F(Labeller, ReportOfAServerIsThatOfFit) {
  ImportAndTrain();
  OutputOf(Plain({"report", "--out", folder / "served.html"}));
  OutputOf(Words{"cogd", "fit", "--no-proficiency", "--out", folder / "fit"} + CourseFiles());
  nlohmann::json served = ReportData(folder / "served.html")["course"];
  EXPECT_EQ(served["cohort"]["size"], "300");
  for (const char* part : {"coverage", "record", "precision"}) served[part].erase("modelVersion");
  served.erase("exposures");
  EXPECT_EQ(nlohmann::json::diff(served, ReportData(folder / "fit/report.html")["course"]).dump(),
            "[]");
}

}  // namespace
}  // namespace cogd
