#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "cli/cells.h"
#include "cli/input_files.h"
#include "cli/table_writer.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

class InputFiles : public ::testing::Test {
 protected:
  absl::StatusOr<DataSet> ReadAnswers(const std::string& text) {
    return ReadDataSet(folder.Write("answers.csv", text), tree, {});
  }

  TempFolder folder;
  ConceptTree tree{{{"sums"}, {"add", "sums"}, {"mul"}}};
  const std::string header = "student_id,exercise_id,score\n";
};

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
                       "a,e1,0,\na,e1,0,2026-03-01 09:30Z\na,e1,1,2026-03-01T10:00:00+01:00\n"));
  EXPECT_THAT(data.scores.entries, ElementsAre(Entry{0, 1}));
}

TEST_F(InputFiles, LabelsAreGatheredByExerciseAndMustNameLeaves) {
  const auto read = [&](const std::string& rows) {
    return ReadLabels(folder.Write("labels.csv", "exercise_id,concept_id\n" + rows), tree);
  };
  EXPECT_EQ(Must(read("e1,mul\ne1,add\ne1,mul\n")), (LabelsByExercise{{"e1", {{0, 1}}}}));
  EXPECT_THAT(read("e1,add\ne2,div\n").status(),
              IsInvalid("labels.csv line 3: concept \"div\" is unknown"));
  EXPECT_THAT(read("e1,sums\n").status(), IsInvalid("line 2: concept \"sums\" is a chapter"));
}

TEST_F(InputFiles, CycleNamesItsLine) {
  const absl::Status status =
      ReadConcepts(folder.Write("tree.csv", "concept_id,parent_id\nok,\na,b\nb,a\n")).status();
  EXPECT_THAT(status, IsInvalid("tree.csv line 3"));
  EXPECT_THAT(status, IsInvalid("cycle"));
}

TEST_F(InputFiles, AnyIdThatIsWrittenIsReadBack) {
  std::vector<std::string> ids = AwkwardIds();
  std::mt19937 random(1);
  constexpr std::string_view kLetters = "a ,;\t\"\r\n";
  for (int i = 0; i < 2000; ++i) {
    std::string& id = ids.emplace_back("x");
    while (random() % 4 != 0) id.insert(random() % (id.size() + 1), 1, kLetters[random() % 8]);
  }
  Must(WriteCsvFile(folder / "pairs.csv", {"student_id", "exercise_id"}, [&](TableWriter& table) {
    for (const std::string& id : ids) table.Add({id, id});
  }));
  const std::vector<Pair> pairs = Must(ReadPairs(folder / "pairs.csv"));
  ASSERT_EQ(pairs.size(), ids.size());
  for (size_t i = 0; i < ids.size(); ++i) ASSERT_THAT(pairs[i], FieldsAre(ids[i], ids[i]));
}

TEST(Cells, AmbiguousNumberOrDateIsRefused) {
  EXPECT_EQ(Must(ParseNumber("score", "0,125")), 0.125);
  EXPECT_THAT(ParseNumber("score", "1,000").status(), IsInvalid("thousands comma"));
  EXPECT_EQ(Must(ParseTime("time", "1970-01-02")), absl::FromUnixSeconds(86'400));
  EXPECT_THAT(ParseTime("time", "03/04/2026").status(), IsInvalid("put the year first"));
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
