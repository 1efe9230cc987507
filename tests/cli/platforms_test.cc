// The platforms' exports, with --from and without it.

#include "cli/files/platforms.h"

#include <string>

#include <absl/strings/str_join.h>

#include "tests/cli/reading.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Exports : public ReadingTest {
 protected:
  static std::string Example(std::string_view name) {
    return absl::StrCat(COGD_SOURCE_DIR "/examples/exports/", name,
                        name == "datashop" ? ".txt" : ".csv");
  }

  static Sent From(const std::string& name) {
    return Must(ReadAll({.responses = Example(name), .platform = name}));
  }
};

TEST_F(Exports, MoodleHasFullScoresInItsHeadingsAndRowsThatAreNoAttempts) {
  EXPECT_THAT(From("moodle").responses, ElementsAre("one@example.org Q. 1 /2.50 2.5/2.5 10:12",
                                                    "one@example.org Q. 2 /0.50 0.5/0.5 10:12",
                                                    "one@example.org Q. 3 /7.00 7/7 10:12",
                                                    "two@example.org Q. 1 /2.50 1.25/2.5 13:20"));
  EXPECT_THAT(Must(List("Login;Ocena/3,00;Pyt. 1 /3,00\nann;1,50;1,50\n",
                        {.platform = "moodle",
                         .aliases = {{"student_id", "login"}},
                         .exercise_prefix = "a/"}))
                  .responses,
              ElementsAre("ann a/Pyt. 1 /3,00 1.5/3"));
}

TEST_F(Exports, CanvasHasThePointsBesideTheAnswer) {
  EXPECT_THAT(From("canvas").responses,
              ElementsAre("31 7001 2/2 08:30", "31 7003 1/1 08:30", "31 7001 0/2 08:00",
                          "31 7003 0/1 08:00", "32 7001 0.5/2 08:10"));
}

TEST_F(Exports, MoodleInAnotherLanguageHasTimesAndOnlyFinishedAttempts) {
  const std::string text =
      "Nachname;Vorname;Status;Begonnen;Beendet;Dauer;Bewertung/1,00;F 1 /1,00\n"
      "Alt;Ann;Beendet;4. Mai 2026  10:00;4. Mai 2026  10:12;12 Minuten;1,00;1,00\n"
      "Berg;Bo;In Bearbeitung;4. Mai 2026  10:01;-;-;-;0,00\n"
      "Gesamtdurchschnitt;;;;;;1,00;1,00\n";
  CourseFiles files{.platform = "moodle", .aliases = {{"student_id", "Nachname"}}};
  EXPECT_THAT(Must(List(text, files)).responses, ElementsAre("Alt F 1 /1,00 1/1 10:12"));
  files.ignored_columns = {"Beendet"};
  EXPECT_THAT(Must(List(text, files)).responses, ElementsAre("Alt F 1 /1,00 1/1"));
}

TEST_F(Exports, MoodlesNegativeMarkIsAWrongAnswer) {
  const Sent sent = Must(List("Username,Q. 1 /1.00\nann,-0.50\nbo,1.00\n", {.platform = "moodle"}));
  EXPECT_THAT(sent.responses, ElementsAre("ann Q. 1 /1.00 0/1", "bo Q. 1 /1.00 1/1"));
  EXPECT_THAT(sent.account, HasSubstr("read 1 negative mark as 0"));
}

TEST_F(Exports, CanvasGivesNoWrongAnswerForASkippedOrAnUngradedQuestion) {
  const std::string start = "id,1: Add.,1.0,2: Explain.,5.0,n correct,n incorrect\n";
  EXPECT_THAT(Must(List(start + "ann,,0,So.,4,1,1\n", {.platform = "canvas"})).responses,
              ElementsAre("ann 2 4/5"));
  const std::string ungraded = start + "ann,3,0,So.,0,1,1\n";
  EXPECT_THAT(List(ungraded, {.platform = "canvas"}).status(), IsInvalid("may not be graded yet"));
  EXPECT_THAT(Must(List(ungraded, {.platform = "canvas", .ignored_columns = {"2:*"}})).responses,
              ElementsAre("ann 1 0/1"));
  const Sent marked =
      Must(List(ungraded, {.platform = "canvas", .ignored_columns = {"n incorrect"}}));
  EXPECT_THAT(marked.responses, ElementsAre("ann 1 0/1", "ann 2 0/5"));
  EXPECT_THAT(marked.account, HasSubstr("everybody has 0"));
}

TEST_F(Exports, DataShopsTimesAreInTheZoneOfTheirRow) {
  const std::string start =
      "Anon Student Id\tTime\tTime Zone\tProblem Name\tOutcome\ns\t2026-05-04 09:00:00\t";
  EXPECT_THAT(Must(List(start + "US/Eastern\tp\tCORRECT\n", {.platform = "datashop"})).responses,
              ElementsAre("s p 1/1 13:00"));
  EXPECT_THAT(List(start + "CST\tp\tCORRECT\n", {.platform = "datashop"}).status(),
              IsInvalid("--time-zone"));
}

TEST_F(Exports, AssistmentsPlaceholderIsNoConcept) {
  EXPECT_THAT(Must(List("studentId,problemId,correct,skill\ns,1,1,noskill\ns,2,1,area\n",
                        {.platform = "assistments"}))
                  .labels,
              ElementsAre("2 area"));
}

TEST_F(Exports, OpenEdxPairsItsColumnsAndMayRepeatATitle) {
  EXPECT_THAT(From("edx").responses, ElementsAre("41 Exam 1: Sums - Checkboxes 3/4",
                                                 "41 Exam 1: Sums - Checkboxes (2) 1/1",
                                                 "42 Exam 1: Sums - Checkboxes (2) 0/1"));
}

TEST_F(Exports, ColumnsMayBeMovedAndTheirHeadingsRetyped) {
  EXPECT_THAT(
      Must(List("b (Possible),a (Earned),b (Earned),a (Possible),\" Username \"\n4,1,2,3,ann\n",
                {.platform = "edx"}))
          .responses,
      ElementsAre("ann a 1/3", "ann b 2/4"));
  EXPECT_THAT(
      Must(List("User Id,Problem Id,Correct\nann,a,1\n", {.platform = "assistments"})).responses,
      ElementsAre("ann a 1/1"));
}

TEST_F(Exports, GoogleFormsHasFullScoresInItsCells) {
  EXPECT_THAT(
      From("google-forms").responses,
      ElementsAre("one@example.org What is 6 / 3? 2/2 08:30", "one@example.org Why? 3/3 08:30",
                  "two@example.org What is 6 / 3? 0/2 08:35"));
}

TEST_F(Exports, LongQuestionsThatStartAlikeStayApart) {
  const std::string start = "x" + absl::StrJoin(Cells(200, "é"), "");
  const Sent sent = Must(
      List(absl::StrCat("Username,", start, "1 [Score],", start, "2 [Score]\nann,1 / 1,1 / 1\n"),
           {.platform = "google-forms"}));
  ASSERT_EQ(sent.responses.size(), 2);
  EXPECT_NE(sent.responses[0], sent.responses[1]);
}

TEST_F(Exports, DataShopGivesStepsAndTheirComponents) {
  const Sent steps = From("datashop");
  EXPECT_THAT(steps.responses,
              ElementsAre("Stu_1 Plank/\"Length 0/1 09:00", "Stu_1 Plank/Area\" 1/1 09:01",
                          "Stu_2 Plank/Area\" 0/1 09:02"));
  EXPECT_THAT(steps.labels,
              ElementsAre("Plank/\"Length units", "Plank/Area\" units", "Plank/Area\" area"));
  const Sent transactions = Must(
      List("Anon Student Id\tStep Name\tProblem Name\tAttempt At Step\tOutcome\tKC (M)\tKC (M)\n"
           "s\tx\tp\t1\tINCORRECT\t[a; b]\tc\ns\tx\tp\t2\tCORRECT\t[a; b]\tc\ns\t\tp\t\t\t\t\n",
           {.platform = "datashop"}));
  EXPECT_THAT(transactions.responses, ElementsAre("s p/x 0/1"));
  EXPECT_THAT(transactions.labels, ElementsAre("p/x [a; b]", "p/x c"));
}

TEST_F(Exports, AssistmentsIsPutInOrderAndCountsARowForEachSkillOnce) {
  const Sent sent = From("assistments");
  EXPECT_THAT(sent.responses, ElementsAre("51 81 0/1", "51 81 1/1", "52 82 1/1", "52 83 0/1"));
  EXPECT_THAT(sent.labels, ElementsAre("81 10", "81 11", "82 10", "82 11"));
}

TEST_F(Exports, WithoutTheFlagOrWithAnotherTheMessageNamesIt) {
  for (const Platform& platform : Platforms()) {
    const std::string path = Example(platform.name);
    const auto names_flag = IsInvalid(absl::StrCat("--from ", platform.name));
    EXPECT_THAT(ReadAll({.responses = path}).status(), names_flag);
    EXPECT_THAT(ReadAll({.responses = path, .has_wide_responses = true}).status(), names_flag);
    for (const Platform& other : Platforms()) {
      if (&other == &platform) continue;
      EXPECT_THAT(ReadAll({.responses = path, .platform = std::string(other.name)}).status(),
                  names_flag);
    }
  }
}

TEST_F(Exports, MistypedColumnIsNotReplacedByThePlatforms) {
  for (const std::string column : {"student_id", "occurred_at", "concept_id"}) {
    EXPECT_THAT(ReadAll({.responses = Example("datashop"),
                         .platform = "datashop",
                         .aliases = {{column, "typo"}}})
                    .status(),
                IsInvalid(column));
  }
}

TEST_F(Exports, MoodleWithItsColumnsNamedByHandHasItsFullScores) {
  const Sent sent = Must(Sheet("student_id,Grade/1.00,Q. 1 /0.50\nann,0.50,0.50\n",
                               {.ignored_columns = {"Grade/1.00"}}));
  EXPECT_THAT(sent.responses, ElementsAre("ann Q. 1 /0.50 0.5/0.5"));
  EXPECT_THAT(sent.account, HasSubstr("--from moodle"));
}

}  // namespace
}  // namespace cogd
