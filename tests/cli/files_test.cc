#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/files/cells.h"
#include "cli/files/input_files.h"
#include "cli/files/label_file.h"
#include "cli/files/record_files.h"
#include "cli/files/response_file.h"
#include "cli/files/time_parser.h"
#include "cli/output/table_writer.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

class InputFiles : public ::testing::Test {
 protected:
  absl::StatusOr<DataSet> ReadAnswers(const std::string& text, CourseFiles files = {}) {
    files.responses = folder.Write("answers.csv", text);
    ABSL_ASSIGN_OR_RETURN(KnownCourse course, ReadKnownCourse(files));
    return std::move(course.data);
  }

  absl::StatusOr<LabelsByExercise> Labelled(const std::string& text, CourseFiles files = {}) {
    files.labels = folder.Write("labels.csv", text);
    ABSL_ASSIGN_OR_RETURN(LabelFile file, ReadLabels(files, tree, nullptr, account));
    return std::move(file.labels);
  }

  TempFolder folder;
  Account account;
  ConceptTree tree{{{"sums"}, {"add", "sums"}, {"mul"}}};
  const std::string header = "student_id,exercise_id,score\n";
};

TEST_F(InputFiles, PairMayHaveATime) {
  const std::string path =
      folder.Write("pairs.csv", "student_id,exercise_id,ts\nann,e,02/01/1970\nann,e,\n");
  const ColumnAliases aliases = {{"occurred_at", "ts"}};
  EXPECT_THAT(Must(ReadPairs(path, {.aliases = aliases, .times = {DateOrder::kDayFirst}})),
              ElementsAre(FieldsAre("ann", "e", 86'400'000'000), FieldsAre("ann", "e", AsOf())));
  EXPECT_EQ(Must(ReadPairs(folder.Write("later.csv",
                                        "student_id,exercise_id,occurred_at\na,e,2100-01-01\n")))
                .at(0)
                .at,
            4'102'444'800'000'000);
  EXPECT_THAT(ReadPairs(path, {.aliases = aliases}).status(),
              IsInvalid("pairs.csv line 2: occurred_at"));
  EXPECT_EQ(Must(ReadPairs(path, {.aliases = {{"occurred_at", "only_in_responses"}}})).at(0).at,
            AsOf());
}

TEST_F(InputFiles, FileAsPeopleSaveItReadsLikeACleanOne) {
  for (const char* text : {
           "student_id,exercise_id,score\n007,e1,1\n007,e2,0.5",
           "\xEF\xBB\xBFstudent_id,exercise_id,score\r\n007,e1,1\r\n007,e2,0.5\r\n",
           "student_id,exercise_id,score\r007,e1,1\r007,e2,0.5\r",
           "Student ID;Exercise_ID;SCORE\n007;e1;TRUE\n007;e2;0,5\n",
           "score\tnote\texercise_id\tstudent_id\n1\t\te1\t007\n.5\tlate\te2\t007\n",
           "Class 4,,\n\nstudent_id,exercise_id,score\n007,e1,1,,\n,,\n\n007,e2,0.5\n",
           "student_id, exercise_id, score\n007, e1, 1\n007, \"e2\", 0.5\n",
           "student_id,exercise_id,score\n007,e1,1\nstudent_id,exercise_id,score\n007,e2,0.5\n",
           "```csv\nstudent_id,exercise_id,score\n 007 ,e1,1\n007,e2 ,0.5\n```\n",
           "student_id,exercise_id,score,max_score\n007,e1,1,\n007,e2,2,4\n",
       }) {
    SCOPED_TRACE(text);
    const DataSet data = Must(ReadAnswers(text));
    EXPECT_THAT(data.students.ids(), ElementsAre("007"));
    EXPECT_THAT(data.exercises.ids(), ElementsAre("e1", "e2"));
    EXPECT_THAT(data.scores.entries, ElementsAre(Entry{0, 1}, Entry{1, 0.5}));
  }
}

TEST_F(InputFiles, BadResponsesNameTheCauseAndTheLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"student_id,exercise,score\n", "answers.csv line 1: there is no column exercise_id"},
           {"student_id,exercise_id,score,Score\n", "line 1: two columns are named score"},
           {"", "there is no column"},
           {header, "nothing to train on"},
           {header + "a,\"e\n1\",1\n\na,e2,7\n", "line 5: score 7 is above max_score 1"},
           {header + "a,e1,NaN\n", "line 2: score is not a number"},
           {header + "a,e1,yes\n", "line 2: score \"yes\" is not a number"},
           {header + "a,e1\n", "line 2: score is empty"},
           {header + ",e1,1\n", "line 2: student_id is empty"},
           {header + "a,e1,0,5\n", "line 2: the row has 4 cells"},
           {header + "a,\"e1,1\nb,e1,1\n", "line 2: a quote is never closed"},
           {header + "Zo\xEB,e1,1\n", "line 2: the text is not UTF-8"},
           {header + std::string(2 << 20, 'x'), "line 2: the row is over 1 MB"},
           {"student_id,exercise_id,score,event_id\na,e1,1,x\na,e1,0,x\n", "line 3: event_id"},
       }) {
    EXPECT_THAT(ReadAnswers(text).status(), IsInvalid(cause));
  }
  EXPECT_THAT(ReadPairs(folder / "absent.csv").status(),
              FailsWith(absl::StatusCode::kNotFound, "absent.csv"));
}

TEST_F(InputFiles, EarliestAttemptCounts) {
  const DataSet data =
      Must(ReadAnswers("student_id,exercise_id,score,occurred_at\n"
                       "a,e1,0,\na,e1,0,2026-03-01 09:30Z\na,e1,1,2026-03-01T10:00:00+01:00\n",
                       {.attempt_policy = AttemptPolicy::kFirst}));
  EXPECT_THAT(data.scores.entries, ElementsAre(Entry{0, 1}));
}

TEST_F(InputFiles, LabelsAreGatheredByExerciseAndMustNameLeaves) {
  const auto read = [&](const std::string& rows) {
    return Labelled("exercise_id,concept_id\n" + rows);
  };
  EXPECT_EQ(Must(read("e1,mul\ne1,add\ne1,mul\n")), (LabelsByExercise{{"e1", {{0, 1}}}}));
  EXPECT_THAT(read("e1,add\ne2,div\n").status(),
              IsInvalid("labels.csv line 3: concept \"div\" is unknown"));
  EXPECT_THAT(read("e1,sums\n").status(), IsInvalid("line 2: concept \"sums\" is a chapter"));
}

TEST_F(InputFiles, BlankLabelClearsOnlyWhatWasExportedAsGiven) {
  const std::string sheet = "exercise_id,concept_id,ruled_out_concept_id,source\n";
  EXPECT_EQ(Must(Labelled(sheet + "e1,,,given\ne2,,,inferred\ne3,mul,add,inferred\n")),
            (LabelsByExercise{{"e1", {}}, {"e3", {{1}, {0}}}}));
  EXPECT_THAT(Labelled(sheet + "e1,add,,\ne1,,add,\n").status(),
              IsInvalid("line 3: concept \"add\" is both given and ruled out"));
}

TEST_F(InputFiles, AliasComesBeforeOurNameAndMustBeFound) {
  const std::string text = "student_id,User,exercise_id,score\nx,ann,e1,1\n";
  EXPECT_THAT(Must(ReadAnswers(text, {.aliases = {{"student_id", "user"}}})).students.ids(),
              ElementsAre("ann"));
  EXPECT_THAT(ReadAnswers(text, {.aliases = {{"occurred_at", "tme"}}}).status(),
              IsInvalid("line 1: there is no column \"tme\""));
}

TEST_F(InputFiles, WideSheetReadsLikeAList) {
  const CourseFiles wide = {
      .has_wide_responses = true, .ignored_columns = {"name"}, .max_score = 2};
  for (const char* text :
       {"student_id,Name,e1,e2,e3\n007,Ann,2,1,\n", "\"\",\"e1\",\"e2\",\"e3\"\n\"007\",2,1,NA\n",
        ";Class 4;;\ne3;Student ID;e1;e2;;\n.;007;2,0;1;;\n"}) {
    SCOPED_TRACE(text);
    const DataSet data = Must(ReadAnswers(text, wide));
    EXPECT_THAT(data.students.ids(), ElementsAre("007"));
    EXPECT_THAT(data.exercises.ids(), ElementsAre("e1", "e2"));
    EXPECT_THAT(data.scores.entries, ElementsAre(Entry{0, 1}, Entry{1, 0.5}));
  }
  EXPECT_THAT(ReadAnswers("e1,e2\na,1\n", wide).status(), IsInvalid("--column student_id="));
  EXPECT_THAT(ReadAnswers(",e1,e1\na,0,1\n", wide).status(), IsInvalid("two columns are named e1"));
  EXPECT_THAT(ReadAnswers(",e1,e2\na,0,9\n", wide).status(),
              IsInvalid("line 2: column \"e2\": score 9"));
}

TEST_F(InputFiles, QMatrixReadsLikeAList) {
  const CourseFiles matrix = {.has_q_matrix = true};
  EXPECT_EQ(Must(Labelled("exercise_id,MUL,add\ne1,1,0\ne2,TRUE,1\ne3,0,\n", matrix)),
            (LabelsByExercise{{"e1", {{1}}}, {"e2", {{0, 1}}}}));
  EXPECT_THAT(Labelled(",mul,add\ne1,1,0.5\n", matrix).status(),
              IsInvalid("line 2: column \"add\" \"0.5\" is neither 0 nor 1"));
  EXPECT_THAT(Labelled(",mul,div\n", matrix).status(), IsInvalid("line 1: concept \"div\""));
}

TEST_F(InputFiles, CycleNamesItsLine) {
  const absl::Status status =
      ReadRecords({.concepts = folder.Write("tree.csv", "concept_id,parent_id\nok,\na,b\nb,a\n")},
                  account)
          .status();
  EXPECT_THAT(status, IsInvalid("tree.csv line 3"));
  EXPECT_THAT(status, IsInvalid("cycle"));
}

TEST_F(InputFiles, AnyIdThatIsWrittenIsReadBack) {
  std::vector<std::string> ids = AwkwardIds();
  std::mt19937 random(1);
  constexpr std::string_view kLetters = "a ,;\t\"\r\n'=-01";
  for (int i = 0; i < 5000; ++i) {
    std::string& id = ids.emplace_back(1, "x'0="[random() % 4]);
    while (random() % 4 != 0) {
      id.insert(random() % (id.size() + 1), 1, kLetters[random() % kLetters.size()]);
    }
  }
  for (const Format format : {Format::kCsv, Format::kSheet, Format::kXlsx}) {
    std::ostringstream text;
    TableWriter table(text, format, {"student_id", "exercise_id"});
    for (const std::string& id : ids) table.Add({id, id});
    Must(table.Finish());
    const std::vector<Pair> pairs = Must(
        ReadPairs(folder.Write("pairs.csv", text.str()), {.options = {.has_literal_ids = true}}));
    ASSERT_EQ(pairs.size(), ids.size());
    for (size_t i = 0; i < ids.size(); ++i)
      ASSERT_THAT(pairs[i], FieldsAre(ids[i], ids[i], AsOf()));
  }
}

// In UTC, or else the message.
std::string ReadTimeCell(std::string_view cell, const TimeOptions& options = {}) {
  const absl::StatusOr<ResponseTime> time = ParseTime("time", cell, options);
  if (!time.ok()) return std::string(time.status().message());
  return absl::FormatTime("%Y-%m-%d %H:%M:%E*S", absl::FromUnixMicros(time->unix_micros),
                          absl::UTCTimeZone());
}

TEST(Cells, AmbiguousNumberOrDateIsRefused) {
  EXPECT_EQ(Must(ParseNumber("score", "0,125")), 0.125);
  EXPECT_THAT(ParseNumber("score", "1,000").status(), IsInvalid("thousands comma"));
  EXPECT_THAT(ReadTimeCell("03/04/2026"), HasSubstr("day or the month first"));
  for (const char* cell :
       {"31/03/26 14:05", "46112.5", "20260331", "2026-02-30", "2026-02-30 14:05:00",
        "2026-03-31T14:65:00Z", "2026-03-31 13:05 PM", "3. marraskuuta 2026", "14:05", ":"}) {
    EXPECT_THAT(ReadTimeCell(cell), HasSubstr("is not a time")) << cell;
  }
}

TEST(Cells, UsualSpellingsGiveOneTime) {
  for (const char* cell :
       {"2026-03-31T14:05:00Z", "2026-03-31 16:05:00.000 +02:00", "2026-03-31 14:05:00 UTC",
        "2026/3/31 14:05", "2026-03-31 14:05:00", "31.03.2026, 14:05", "3/31/2026 2:05 PM",
        "31/3/2026 14:05:00", "31-Mar-2026 14:05", "March 31, 2026 2:05:00 pm",
        "Tue, 31 Mar 2026 14:05:00 GMT", "2026/03/31 3:05:00 PM GMT+1", "2026-03-31 08:05:00 -0600",
        "2026/04/01 12:35 AM GMT+10:30", "31 de marzo de 2026  14:05", "31. März 2026  14:05",
        "2026-03-31 16:05 Europe/Paris", "1774965900", "1774965900000"}) {
    EXPECT_EQ(ReadTimeCell(cell), "2026-03-31 14:05:00") << cell;
  }
  EXPECT_EQ(ReadTimeCell("1/4/26 14:05", {DateOrder::kDayFirst}), "2026-04-01 14:05:00");
  EXPECT_EQ(ReadTimeCell("04/01/2026", {DateOrder::kMonthFirst}), "2026-04-01 00:00:00");
  EXPECT_EQ(ReadTimeCell("2026-03-31T14:05:00.1234569Z"), "2026-03-31 14:05:00.123456");
}

TEST(Cells, LocalTimeIsReadInTheGivenZoneOrRefused) {
  const TimeOptions chicago{.zone = FindTimeZone("America/Chicago").value_or(absl::UTCTimeZone())};
  const TimeOptions china{.zone = FindTimeZone("Asia/Shanghai").value_or(absl::UTCTimeZone())};
  EXPECT_EQ(ReadTimeCell("2026-01-15 12:00", chicago), "2026-01-15 18:00:00");
  EXPECT_EQ(ReadTimeCell("2026-07-15 12:00", chicago), "2026-07-15 17:00:00");
  EXPECT_EQ(ReadTimeCell("2026-07-15 12:00Z", chicago), "2026-07-15 12:00:00");
  EXPECT_EQ(ReadTimeCell("2026-01-15 12:00 CST", chicago), "2026-01-15 18:00:00");
  EXPECT_EQ(ReadTimeCell("2026-01-15 12:00 CST", china), "2026-01-15 04:00:00");
  EXPECT_THAT(ReadTimeCell("2026-01-15 12:00 CST"), HasSubstr("--time-zone"));
  EXPECT_THAT(ReadTimeCell("2026-01-15 12:00 EST", chicago), HasSubstr("--time-zone"));
  EXPECT_THAT(ReadTimeCell("2026-03-08 02:30", chicago), HasSubstr("never happened"));
  EXPECT_THAT(ReadTimeCell("2026-11-01 01:30", chicago), HasSubstr("happened twice"));
  EXPECT_EQ(ReadTimeCell("2026-11-01 01:30 CDT", chicago), "2026-11-01 06:30:00");
  EXPECT_EQ(ReadTimeCell("2026-11-01 01:30 CST", chicago), "2026-11-01 07:30:00");
  for (const char* name : {"CST", "EST", "Mars/Olympus"}) EXPECT_FALSE(FindTimeZone(name)) << name;
}

std::string Print(Format format, const std::vector<std::vector<Cell>>& rows) {
  std::ostringstream out;
  TableWriter table(out, format, {"id", "share", "n"});
  for (const std::vector<Cell>& row : rows) table.Add(row);
  Must(table.Finish());
  return out.str();
}

TEST(Output, EachFormatKeepsSixDigitsAndKeepsTextAsText) {
  const std::vector<std::vector<Cell>> rows = {{"é\"\n", 1.0 / 3, 12'345'678}, {"007", 2e-9, 0}};
  EXPECT_EQ(Print(Format::kCsv, rows), "id,share,n\n\"é\"\"\n\",0.333333,12345678\n007,2e-09,0\n");
  EXPECT_EQ(Print(Format::kJson, rows), R"([
{"id": "é\"\n", "share": 0.333333, "n": 12345678},
{"id": "007", "share": 2e-09, "n": 0}
]
)");
  EXPECT_EQ(Print(Format::kTable, rows), R"(id    share     n
é"\n  0.333333  12345678
007   2e-09     0
)");
}

TEST(Output, SpreadsheetGetsNoFormulaAndASheetNoNumberToRewrite) {
  const std::vector<std::vector<Cell>> rows = {{"=1+1", -0.5, "-1"}, {"007", "1-2", "12"}};
  EXPECT_EQ(Print(Format::kCsv, rows), "id,share,n\n'=1+1,-0.5,-1\n007,1-2,12\n");
  EXPECT_EQ(Print(Format::kSheet, rows), "\uFEFFid,share,n\n'=1+1,-0.5,-1\n'007,'1-2,12\n");
}

TEST(Output, FormulaAfterSpacesIsGuardedToo) {
  EXPECT_EQ(Print(Format::kCsv, {{" =1", 0, 0}}), "id,share,n\n' =1,0,0\n");
}

TEST(Output, NoRowsStillMakeAValidDocument) {
  EXPECT_EQ(Print(Format::kCsv, {}), "id,share,n\n");
  EXPECT_EQ(Print(Format::kJson, {}), "[\n]\n");
}

TEST(Output, FullDiskIsAnError) {
  EXPECT_THAT(WriteCsvFile("/dev/full", {"id"}, [](TableWriter&) {}),
              FailsWith(absl::StatusCode::kResourceExhausted, "cannot write /dev/full"));
}

}  // namespace
}  // namespace cogd
