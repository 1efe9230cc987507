// The general means by which the exports of other programs are read.

#include <string>

#include <absl/time/clock.h>

#include "cli/files/time_parser.h"
#include "tests/cli/reading.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ForeignFiles : public ReadingTest {
 protected:
  const std::string list = "student_id,exercise_id,score";
};

TEST_F(ForeignFiles, ColumnsAreChosenOrLeftOutByPattern) {
  const std::string text = "student_id,Name,Given1,Points1,Given2,Points2\nann,Ann,A,1,B,0\n";
  const auto expected = ElementsAre("ann Points1 1/1", "ann Points2 0/1");
  EXPECT_THAT(Must(Sheet(text, {.exercise_columns = {"points*"}})).responses, expected);
  EXPECT_THAT(Must(Sheet(text, {.ignored_columns = {"Name", "Given*"}})).responses, expected);
  EXPECT_THAT(Sheet(text, {.exercise_columns = {"Marks*"}}).status(), IsInvalid("fits no column"));
}

TEST_F(ForeignFiles, PatternsTieTheColumnsOfAnExercise) {
  EXPECT_THAT(
      Must(Sheet("student_id,Of 1,Auto 1,Hand 1,Of 2,Auto 2,Hand 2\nann,4,0,2,5,3,\nbo,4,,,5,,0\n",
                 {.aliases = {{"score", "Hand *"}, {"score", "Auto *"}, {"max_score", "Of *"}}}))
          .responses,
      ElementsAre("ann 1 2/4", "ann 2 3/5", "bo 2 0/5"));
  const std::string book =
      "student_id,a,a - Max,a - Time,a - Late,b,b - Max,b - Time,b - Late\n"
      "ann,3,4,2026-01-05 09:00,no,5,9,2026-01-06 11:00,no\n";
  CourseFiles files{.aliases = {{"max_score", "* - Max"}, {"occurred_at", "* - Time"}}};
  EXPECT_THAT(Sheet(book, files).status(), IsInvalid(R"("a - Late", "b - Late")"));
  files.ignored_columns = {"* - Late"};
  EXPECT_THAT(Must(Sheet(book, files)).responses,
              ElementsAre("ann a 3/4 09:00", "ann b 5/9 11:00"));
}

TEST_F(ForeignFiles, OneMessageNamesAllColumnsThatAreNoExercises) {
  EXPECT_THAT(
      Sheet("student_id,Name,Mail,a (2 pts)\nann,x,y,1\n", {.full_scores = FullScores::kInHeading})
          .status(),
      IsInvalid(R"("Name", "Mail")"));
  EXPECT_THAT(Sheet("student_id,Name,Age,a\nann,x,12,1\nbo,y,13,0\n").status(),
              AllOf(IsInvalid("\"Name\""), IsInvalid("\"Age\"")));
  EXPECT_THAT(Sheet("student_id,Name,Total,Possible Points 1,a\nann,x,1,1,1\n").status(),
              AllOf(IsInvalid(R"("Total", "Possible Points 1")"), IsInvalid("\"Name\"")));
}

TEST_F(ForeignFiles, VersionsOfAPaperAreNotMergedUnasked) {
  const std::string text = "student_id,Key Version,Q1\nann,A,1\nbo,B,0\n";
  EXPECT_THAT(Sheet(text, {.exercise_columns = {"Q*"}}).status(), IsInvalid("several versions"));
  EXPECT_THAT(Must(Sheet(text, {.aliases = {{"exercise_id", "Key Version"}}})).responses,
              ElementsAre("ann A/Q1 1/1", "bo B/Q1 0/1"));
  EXPECT_THAT(Must(Sheet(text, {.exercise_columns = {"Q*"}, .has_same_exercises = true})).responses,
              ElementsAre("ann Q1 1/1", "bo Q1 0/1"));
}

TEST_F(ForeignFiles, RowWithoutAnIdGoesByItsFirstCell) {
  const Sent sent = Must(Sheet(",student_id,a,b\nUnit,,Sums,Shapes\nSolution,,A,C\n,ann,B,C\n",
                               {.ignored_rows = {"Unit"}, .key_row = "Solution"}));
  EXPECT_THAT(sent.responses, ElementsAre("ann a 0/1", "ann b 1/1"));
  EXPECT_THAT(sent.account, ::testing::Not(HasSubstr("line")));
}

TEST_F(ForeignFiles, ColumnsWithoutAHeaderGoByTheirNumbers) {
  CourseFiles files{.aliases = {{"student_id", "1"}, {"exercise_id", "2"}, {"score", "3"}},
                    .has_no_header = true,
                    .max_score = 3};
  EXPECT_THAT(Must(List("1;2;3\n4;5;0,5\n", files)).responses, ElementsAre("1 2 3/3", "4 5 0.5/3"));
  files.has_no_header = false;
  EXPECT_THAT(List("1;2;3\n4;5;0,5\n", files).status(), IsInvalid("--no-header"));
  EXPECT_THAT(List("ann,e,1\n").status(), IsInvalid("--no-header"));
  EXPECT_THAT(
      Must(Sheet("ann,1,0\n", {.aliases = {{"student_id", "1"}}, .has_no_header = true})).responses,
      ElementsAre("ann 2 1/1", "ann 3 0/1"));
}

TEST_F(ForeignFiles, ValueStandsInForAColumnThatIsAbsent) {
  const CourseFiles files{.values = {{"student_id", "me"}}};
  EXPECT_THAT(Must(List("exercise_id,score\ne,1\n", files)).responses, ElementsAre("me e 1/1"));
  EXPECT_THAT(List(list + "\nann,e,1\n", files).status(), IsInvalid("has a column student_id"));
}

TEST_F(ForeignFiles, MarkOfNoValueIsNoId) {
  const std::string text =
      list + ",event_id\nNULL,e,1,\nann,\\N,1,\nNan,e,1,NA\nNan,f,\\N,\nbo,e,0,NA\nbo,f,0,\n";
  const Sent sent = Must(List(text));
  EXPECT_THAT(sent.responses, ElementsAre("Nan e 1/1", "bo e 0/1", "bo f 0/1"));
  EXPECT_THAT(sent.account, HasSubstr("line 2: student_id \"NULL\" means that there is none"));
  EXPECT_THAT(Must(List(list + "\nNA,2.0,1\n", {.options = {.has_literal_ids = true}})).responses,
              ElementsAre("NA 2.0 1/1"));
}

TEST_F(ForeignFiles, WholeNumberWithAPointIsTheSameId) {
  const Sent sent = Must(
      List(list + "\n12.0,1.1,1\n12,1.10,1\n12,2.0,1\n012.0,2,1\n",
           {.labels = folder.Write("l.csv", "exercise_id,concept_id\n2.0,10.0\n1.1,3.0\n"),
            .concepts = folder.Write("c.csv", "concept_id,parent_id\n1,\n10,1.0\n3.0,1.0\n")}));
  EXPECT_THAT(sent.responses, ElementsAre("12 1.1 1/1", "12 1.10 1/1", "12 2 1/1", "012.0 2 1/1"));
  EXPECT_THAT(sent.labels, ElementsAre("1.1 3.0", "2 10"));
}

TEST_F(ForeignFiles, RowNumbersOfRHaveNoHeading) {
  for (const char* text : {"student_id\texercise_id\tscore\n\"1\"\tann\te\t1\n\"3\"\tbo\te\t0\n",
                           "\"student_id\" \"exercise_id\" \"score\"\n\"1\" \"ann\" \"e\" 1\n\"2\" "
                           "\"bo\" \"e\" 0\n"}) {
    EXPECT_THAT(Must(List(text)).responses, ElementsAre("ann e 1/1", "bo e 0/1")) << text;
  }
  EXPECT_THAT(List(list + "\n1,7,0,5\n2,7,0,5\n").status(), IsInvalid("the row has 4 cells"));
  EXPECT_THAT(Must(List("student_id;exercise_id;score\n1;7;0;\n2;7;1;\n")).responses,
              ElementsAre("1 7 0/1", "2 7 1/1"));
}

TEST_F(ForeignFiles, ByteOrderMarkGivesTheEncoding) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : list + "\nZo\xEB,e,1\n") {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& text : {little, big, "\uFEFF" + list + "\nZoë,e,1\n"}) {
    EXPECT_THAT(Must(List(text, {.options = {.encoding = "latin1"}})).responses,
                ElementsAre("Zoë e 1/1"));
  }
}

TEST_F(ForeignFiles, SequencesOfThreeLinesAreNamed) {
  const std::string text = "2\n5,6\n0,1\n3\n5,5,7\n1,0,1\n";
  EXPECT_THAT(List(text).status(), IsInvalid("three lines for each student"));
  EXPECT_THAT(Sheet(text).status(), IsInvalid("three lines for each student"));
}

TEST_F(ForeignFiles, NegativeScoresDoNotLeaveOnlyTheRightAnswers) {
  const std::string text = list + "\na,e,1\nb,e,-1\nc,e,1\nd,e,-1\nf,e,1\n";
  EXPECT_THAT(List(text).status(), IsInvalid("--score-word"));
  EXPECT_EQ(Must(List(text, {.score_words = {{"-1", 0}}})).responses.at(1), "b e 0/1");
}

TEST_F(ForeignFiles, OneImpossibleTimeRefusesTheFile) {
  const std::string start = list + ",occurred_at\na,e,1,2026-01-05\nb,e,1,2026-01-05\nc,e,1,";
  const absl::Time now = absl::Now();
  const absl::TimeZone tokyo = FindTimeZone("Asia/Tokyo").value_or(absl::UTCTimeZone());
  const std::string fresh = start + absl::FormatTime("%Y-%m-%d %H:%M\n", now, tokyo);
  EXPECT_THAT(List(fresh).status(), AllOf(IsInvalid("line 4"), IsInvalid("--time-zone")));
  EXPECT_EQ(Must(List(fresh, {.times = {.zone = tokyo}})).responses.at(2),
            absl::FormatTime("c e 1/1 %H:%M", now, absl::UTCTimeZone()));
  EXPECT_THAT(List(start + "1970-01-01\n").status(),
              AllOf(IsInvalid("line 4"), IsInvalid("never set")));
  EXPECT_THAT(List(start + "2026-01-05 09:00 CST\n").status(), IsInvalid("--time-zone"));
}

}  // namespace
}  // namespace cogd
