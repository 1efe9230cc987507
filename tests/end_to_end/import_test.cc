// Refused imports, undoing, and sheets that have been through a spreadsheet.
#include <random>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/files/input_files.h"
#include "tests/end_to_end/service.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::_;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

class Imports : public Service {
 protected:
  Imports() { Serve({"--database-url", url, "--no-worker"}); }

  Words In(const std::string& course, const Words& words) const {
    return Words{"cogd"} + words +
           Words{"--server", address, "--course", course, "--format", "csv"};
  }

  Exit Send(const std::string& text, const Words& flags = {}) const {
    return RunToEnd(Client(Words{"import", "--responses", folder.Write("in.csv", text)} + flags));
  }

  // All that training reads, with each student's attempts in their order.
  std::string Stored(const std::string& course = "c") const {
    const std::string own = " JOIN courses USING (course_key) WHERE course_id = '" + course + "'";
    std::string stored =
        RunSql(url,
               "SELECT coalesce(string_agg(concat_ws(' ', student_id, exercise_id, score, "
               "max_score, event_id), "
               "E'\\n' ORDER BY student_id, answered_at, arrival), '') FROM responses" +
                   own);
    for (const std::string table : {"concepts", "labels", "exercises"}) {
      stored += RunSql(
          url,
          absl::StrCat(
              "SELECT coalesce(string_agg(cells, '' ORDER BY cells), '') FROM (SELECT course_key, "
              "(to_jsonb(each) - 'course_key')::text AS cells FROM ",
              table, " each) AS rows", own));
    }
    return stored;
  }

  std::string url = EmptyDatabase();
  const std::string header = "student_id,exercise_id,score\n";
};

TEST_F(Imports, RefusalAndItsRemedyEqualTheRightImport) {
  struct Trial {
    std::string flag;
    std::string text;
    Words remedy;
  };
  int number = 0;
  for (const auto& [flag, text, remedy] : std::vector<Trial>{
           {"--responses", header + "a,e,8\nb,e,1\nc,e,5\n", {"--max-score", "10"}},
           {"--responses", header + "a,e,1\nZo\xEB,e,1\n", {"--encoding", "windows-1252"}},
           {"--responses", header + "a,e,1\nb,e,x\nc,e,x\n", {"--score-word", "x=0"}},
           {"--responses", "Username,e [Score]\na,1 / 2\n", {"--from", "google-forms"}},
           {"--wide-responses", "student_id,e,f,Total\na,1,0,1\n", {"--ignore-column", "Total"}},
       }) {
    const Words import = {"import", flag, folder.Write("in.csv", text), "--labels",
                          folder.Write("l.csv", "exercise_id,concept_id\ne,add\n")};
    const std::string course = std::to_string(++number);
    EXPECT_THAT(RunToEnd(In(course, import)), FieldsAre(1, "", HasSubstr(remedy[0])));
    EXPECT_EQ(RunSql(url, "SELECT count(*) FROM courses WHERE course_id = '" + course + "'"), "0");
    OutputOf(In(course, import + remedy));
    OutputOf(In("right" + course, import + remedy));
    EXPECT_THAT(Stored(course), ::testing::AllOf(HasSubstr("a e "), Stored("right" + course)));
  }
}

TEST_F(Imports, UndoTakesBackResponsesAndLabelsAndFreesTheEventIds) {
  const auto labels = [&](const std::string& row) {
    return Words{"--add-concepts", "--labels",
                 folder.Write("l.csv", "exercise_id,concept_id\n" + row), "--exercises",
                 folder.Write("e.csv", "exercise_id,text\n" + row)};
  };
  EXPECT_EQ(Send(header + "a,e,1\n", labels("e,add\n")).code, 0);
  const std::string before = Stored();
  const std::string more = header + "a,e,1\nb,e,7\nb,e,1\n";
  EXPECT_THAT(Send(more, labels("e,mul\n")),
              FieldsAre(1, EndsWith("\n2,1,1,1,0,1,1\n"), HasSubstr("--import-id 2")));
  EXPECT_NE(Stored(), before);
  const Words undo = Client({"imports", "undo", "--import-id", "2"});
  EXPECT_EQ(OutputOf(undo), "responses,labels\n1,restored\n");
  EXPECT_EQ(OutputOf(undo), "responses,labels\n0,unchanged\n");
  EXPECT_EQ(Stored(), before);
  EXPECT_EQ(RunSql(url, "SELECT response_count FROM courses"), "1");
  EXPECT_THAT(OutputOf(Client({"imports", "list"})),
              ContainsRegex("\n2,undone,1,.*\n1,finished,1,[^,]*,\"in.csv, l.csv, e.csv\"\n"));

  EXPECT_THAT(Send(header + "b,e,0\nb,e,1\n").out, EndsWith("\n0,0,2,0,0,0\n"));
  EXPECT_EQ(OutputOf(Client({"imports", "undo", "--import-id", "1"})),
            "responses,labels\n1,restored\n");
  EXPECT_THAT(RunToEnd(Client({"imports", "undo", "--import-id", "9"})),
              FieldsAre(1, "", HasSubstr("has no import 9")));
  EXPECT_THAT(RunToEnd({COGD_GRPCURL, "-plaintext", "-d",
                        R"({"course_id": "c", "import_id": 2, "responses": [
{"student_id": "a", "exercise_id": "e", "score": 1}]})",
                        address, "cogd.v1.ResponseService/ImportResponses"})
                  .err,
              HasSubstr("has been undone"));
}

TEST_F(Imports, DryRunAndStrictStoreNothing) {
  EXPECT_THAT(Send(header + "a,e,1\nb,e,7\n", {"--dry-run"}),
              FieldsAre(1, EndsWith("\n0,0,1,0,0,1\n"), HasSubstr("line 3")));
  EXPECT_THAT(Send(header + "a,e,1\n", {"--dry-run"}),
              FieldsAre(0, _, HasSubstr("read 1 response")));
  EXPECT_THAT(Send(header + "a,e,1\nb,e,7\n", {"--strict"}), FieldsAre(1, "", HasSubstr("line 3")));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM courses"), "0");
  EXPECT_THAT(Send("student_id,exercise_id,score,event_id\na,e,1,x\nb,e,1,x\n", {"--strict"}),
              FieldsAre(1, "", HasSubstr("line 3: event_id")));
  EXPECT_EQ(Stored(), "");
}

TEST_F(Imports, StrictImportThatFailsTakesBackItsRegradesAndLabels) {
  const std::string columns = "student_id,exercise_id,score,event_id,score_revision\n";
  ASSERT_EQ(Send(columns + "a,e,0,x,\nb,e,0,y,\n").code, 0);
  const std::string before = Stored();
  const Words flags = {"--strict", "--labels",
                       folder.Write("l.csv", "exercise_id,concept_id\ne,k\n")};
  EXPECT_THAT(Send(columns + "a,e,1,x,1\nc,e,1,y,\n", flags),
              FieldsAre(1, "", HasSubstr("line 3: event_id")));
  EXPECT_EQ(Stored(), before);
}

TEST_F(Imports, SecondQuizNeedsAPrefixButALaterExportDoesNot) {
  const std::string quiz = "Username,Completed,Q. 1 /1.00\n";
  const std::string first = quiz + "a,4 May 2026 9:00 AM,1.00\n";
  const std::string other = quiz + "a,6 May 2026 9:00 AM,1.00\n";
  const Words moodle = {"--from", "moodle"};
  EXPECT_EQ(Send(first, moodle).code, 0);
  EXPECT_THAT(Send(first + "a,5 May 2026 9:00 AM,0.00\n", moodle).out, EndsWith("\n0,0,1,1,0,0\n"));
  EXPECT_THAT(Send(other, moodle), FieldsAre(1, "", HasSubstr("--exercise-prefix")));
  EXPECT_EQ(Send(other, moodle + Words{"--exercise-prefix", "b/"}).code, 0);
  EXPECT_THAT(Stored(), HasSubstr("a b/Q. 1 /1.00 1 1"));
  EXPECT_EQ(Send(other, moodle + Words{"--same-exercises"}).code, 0);
}

TEST_F(Imports, LabelOfAnExerciseThatNobodyAnsweredGetsAWarning) {
  Send(header + "a,e1,1\n");
  EXPECT_THAT(RunToEnd(Client({"import", "--labels",
                               folder.Write("l.csv", "exercise_id,concept_id\ne1,k\nel,k\n")}))
                  .err,
              HasSubstr("check these ids: \"el\"\n"));
}

TEST_F(Imports, ServerHoldsTheAttemptsThatFitCounts) {
  std::mt19937 random(1);
  for (const std::string column : {"note", "skill", "attempt", "order_id", "occurred_at"}) {
    const Words cells = column == "occurred_at"
                            ? Words{"", "2026-05-04", "2026-05-05", "2026-05-05T09:30Z"}
                            : Words{"1", "2", "3", "4"};
    std::string text = "student_id,exercise_id,score," + column + "\n";
    for (int row = 0; row < 200; ++row) {
      for (const unsigned choices : {5, 3, 2}) absl::StrAppend(&text, random() % choices, ",");
      absl::StrAppend(&text, cells[random() % 4], "\n");
    }
    const std::string path = folder.Write("in.csv", text);
    OutputOf(In(column, {"import", "--responses", path}));
    const auto counted = [](const std::string& file) {
      const DataSet data =
          Must(ReadKnownCourse({.responses = file, .attempt_policy = AttemptPolicy::kAll})).data;
      std::string attempts;
      for (int student = 0; student < data.students.size(); ++student) {
        for (const Response& each : data.ResponsesOf(student)) {
          absl::StrAppend(&attempts, data.students.ids()[student], " ", each.exercise, " ",
                          each.score, "\n");
        }
      }
      return attempts;
    };
    EXPECT_EQ(counted(path),
              RunSql(url,
                     "SELECT string_agg(format(E'%s %s %s\\n', student_id, exercise_id, score), '' "
                     "ORDER BY student_id, answered_at, arrival) FROM responses JOIN courses "
                     "USING (course_key) WHERE course_id = '" +
                         column + "'"))
        << column;
  }
}

TEST_F(Imports, IdsComeBackUnchangedFromLibreOffice) {
  if (RunToEnd({"sh", "-c", "command -v soffice"}).code != 0)
    GTEST_SKIP() << "LibreOffice is not installed";
  std::string text = "student_id,exercise_id,score,concept_id,occurred_at\n";
  for (const std::string id :
       {"007", "1.10", "123456789012345678", "1e5", "3-4", "=1+1", "Zoë", "true"}) {
    absl::StrAppend(&text, id, ",", id, ",0.5,", id, ",2026-05-04 14:05\n");
  }
  ASSERT_EQ(Send(text, {"--labels", folder / "in.csv"}).code, 0);
  // 44, 34 and 76 stand for commas, quotes and UTF-8.
  const std::string csv = "Text - txt - csv (StarCalc):44,34,76";
  for (const std::string format : {"xlsx", "sheet"}) {
    Words open = {"soffice", "-env:UserInstallation=file://" + folder / "profile", "--headless"};
    if (format == "sheet") open.push_back("--infilter=" + csv);
    Words paths;
    for (const Words& command : {Words{"responses", "list"}, Words{"labels", "export"}}) {
      const Words flags = {"--server", address, "--course", "c", "--format", format};
      paths.push_back(folder.Write(command[0] + (format == "sheet" ? ".csv" : ".xlsx"),
                                   OutputOf(Words{"cogd"} + command + flags)));
    }
    for (const std::string ending : {"xlsx", "csv"}) {
      const std::string course = format + ending;
      OutputOf(open +
               Words{"--convert-to", ending == "csv" ? "csv:" + csv : ending, "--outdir",
                     folder / course} +
               paths);
      OutputOf(
          In(course, {"import", "--responses", folder / absl::StrCat(course, "/responses.", ending),
                      "--labels", folder / absl::StrCat(course, "/labels.", ending)}));
      EXPECT_EQ(Stored(course), Stored()) << course;
    }
  }
}

}  // namespace
}  // namespace cogd
