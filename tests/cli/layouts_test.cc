// The general parts that layouts are made of, and the faults of a whole file.

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "cli/files/sorted_spool.h"
#include "tests/cli/reading.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using Layouts = ReadingTest;

TEST_F(Layouts, EveryWayToGiveFullScoresGivesTheSame) {
  const auto expected = ElementsAre("ann a 1/5", "ann b 0.5/0.5");
  EXPECT_THAT(Must(Sheet("student_id,a,b\nann,1 / 5,\"0,5/0,5\"\n")).responses, expected);
  EXPECT_THAT(Must(Sheet("student_id,a,b\nann,20%,100 %\nPoints Possible,5,0.5\n")).responses,
              expected);
  EXPECT_THAT(
      Must(Sheet("student_id,a,b\nMax,5,0.5\nann,1,0.5\n", {.full_score_row = "max"})).responses,
      expected);
  EXPECT_THAT(Must(Sheet("student_id,a,of,b,of\nann,1,5,.5,.5\n",
                         {.full_scores = FullScores::kInNextColumn}))
                  .responses,
              expected);
  EXPECT_THAT(Must(Sheet("student_id,a,5,b,0.5\nann,x,1,y,.5\n",
                         {.full_scores = FullScores::kInNextHeading}))
                  .responses,
              expected);
  EXPECT_THAT(
      Must(Sheet("student_id,a (5 pts),b /2\nann,1,1\n", {.full_scores = FullScores::kInHeading}))
          .responses,
      ElementsAre("ann a (5 pts) 1/5", "ann b /2 1/2"));
}

TEST_F(Layouts, WordsAndAnswersAreScored) {
  const std::string list = "student_id,exercise_id,score\n";
  const auto expected = ElementsAre("ann a 1/1", "ann b 0/1");
  EXPECT_THAT(Must(List(list + "ann,a,Yes\nann,b,no\nann,c,ill\nann,d,NA\n",
                        {.score_words = {{"yes", 1}, {"no", 0}, {"ill", std::nullopt}}}))
                  .responses,
              expected);
  EXPECT_THAT(Must(Sheet("student_id,a,b,c\nann,b,C,\nKey,B,D,A\n")).responses, expected);
  EXPECT_THAT(Must(Sheet("student_id,a,b\nright,3,1\nann,3.0,2\n", {.key_row = "right"})).responses,
              expected);
  EXPECT_THAT(Must(List(list + "ann,a,B\nann,b,1\n",
                        {.answer_key = folder.Write("key.csv", "exercise_id,answer\na,B\nb,2\n")}))
                  .responses,
              expected);
  EXPECT_THAT(Must(Sheet("student_id,a,b\nKey,1,0\nMax,1,0\n")).responses,
              ElementsAre("Key a 1/1", "Key b 0/1", "Max a 1/1", "Max b 0/1"));
}

TEST_F(Layouts, SeveralColumnsMakeAKeyButNoScore) {
  const std::string text = "student_id,step,task,score,mark\nann,1,p,1,0\n";
  ColumnAliases aliases = {{"exercise_id", "task"}, {"exercise_id", "step"}};
  EXPECT_THAT(Must(List(text, {.aliases = aliases})).responses, ElementsAre("ann p/1 1/1"));
  aliases.insert({{"score", "score"}, {"score", "mark"}});
  EXPECT_THAT(List(text, {.aliases = aliases}).status(), IsInvalid("both \"score\" and \"mark\""));
}

TEST_F(Layouts, SheetsRowMayHaveATimeOrAnOrder) {
  EXPECT_THAT(Must(Sheet("student_id,done,a\nann,4 May 2026  2:00 PM,1\n",
                         {.aliases = {{"occurred_at", "done"}}}))
                  .responses,
              ElementsAre("ann a 1/1 14:00"));
  EXPECT_THAT(
      Must(Sheet("student_id,try,a\nann,10,1\nann,9,0\n", {.aliases = {{"order_id", "try"}}}))
          .responses,
      ElementsAre("ann a 0/1", "ann a 1/1"));
}

TEST_F(Layouts, MatricesWithoutIdsGoByTheirOrder) {
  for (const char* sheet :
       {"e1,e2\n1,0\n1,NA\n", "1\t0\n1\t\n", "\"e1\" \"e2\"\n\"1\" 1 0\n\"2\" 1 NA\n",
        "\"e1\"\t\"e2\"\n\"1\"\t1\t0\n\"2\"\t1\tNA\n", "Quiz 1\ne1;e2\n1,0;0\n1;\n"}) {
    for (const char* q_matrix : {"k1,k2\n1,0\n1,1\n", "\"\",k1,k2\n1,1,0\n2,1,1\n",
                                 ",k1,k2\n0,1,0\n1,1,1\n", "1 0\n1 1\n"}) {
      SCOPED_TRACE(absl::StrCat(sheet, q_matrix));
      const Sent sent =
          Must(Sheet(sheet, {.labels = folder.Write("q.csv", q_matrix), .has_q_matrix = true}));
      EXPECT_THAT(sent.responses, ElementsAre("1 e1 1/1", "1 e2 0/1", "2 e1 1/1"));
      EXPECT_THAT(sent.labels, ElementsAre("e1 k1", "e2 k1", "e2 k2"));
    }
  }
  EXPECT_THAT(
      Sheet("e1,e2\n1,0\n", {.labels = folder.Write("q.csv", "k1,k2\n1,0\n"), .has_q_matrix = true})
          .status(),
      IsInvalid("1 of them for the 2 exercises"));
  for (const char* sheet : {"ID,e1\n1,0\n", "Matrikel,e1\n1,0\n2,0\n3,1\n", "who,e1\nann,1\n"}) {
    EXPECT_THAT(Sheet(sheet, {.max_score = 5}).status(), IsInvalid("--column student_id="))
        << sheet;
  }
}

TEST_F(Layouts, CellMayListSeveralConcepts) {
  const std::string concepts =
      folder.Write("tree.csv", "concept_id,parent_id\n0,NULL\n1,0\n2,0\n2,0\n");
  const auto labels = [&](const std::string& cell, CourseFiles files) {
    files.labels = folder.Write("labels.csv", "exercise_id,concept_id\ne," + cell + "\nf,NA\n");
    return ReadAll(files);
  };
  for (const char* cell : {"1~~2", "1; 2", "1_2", "1|2", "\"1,2\"", "\"[1, 2]\"", "\"['1', '2']\"",
                           "[1 2]", "0;1;2"}) {
    EXPECT_THAT(Must(labels(cell, {.concepts = concepts})).labels, ElementsAre("e 1", "e 2"))
        << cell;
  }
  EXPECT_THAT(labels("1;3", {.concepts = concepts}).status(), IsInvalid("\"1;3\" is unknown"));
  EXPECT_THAT(Must(labels("3", {.concepts = concepts, .adds_concepts = true})).labels,
              ElementsAre("e 3"));
  EXPECT_THAT(labels("1_2", {}).status(), IsInvalid("--concept-separator \"_\""));
  EXPECT_THAT(Must(labels("1_2", {.concept_separators = {"_"}})).labels, ElementsAre("e 1", "e 2"));
  EXPECT_THAT(Must(labels("1_2", {.concept_separators = {"none"}})).labels, ElementsAre("e 1_2"));
  EXPECT_THAT(Must(labels("long_division", {})).labels, ElementsAre("e long_division"));
}

TEST_F(Layouts, FaultOfTheWholeFileIsRefusedWithItsRemedy) {
  const std::string list = "student_id,exercise_id,score";
  for (const auto& [text, remedy] : std::vector<std::pair<std::string, std::string>>{
           {list + "\na,e,8\nb,e,1\nc,e,5\n", "--max-score"},
           {list + ",Out of\na,e,1,10\n", "--column \"max_score=Out of\""},
           {list + "\na,e,right\nb,e,wrong\n", "--score-word"},
           {list + ",occurred_at\na,e,1,33000412\nb,e,1,33000413\n", "--column order_id="},
           {list + ",occurred_at\na,e,1,46112.5\nb,e,1,46113\n", "serial date"},
           {list + ",occurred_at\na,e,1,1/2/2026\nb,e,1,1/3/2026\nc,e,1,\nd,e,1,\n",
            "--date-order"},
           {list + "\na,e,1\nZo\xEB,e,1\n", "--encoding"},
           {R"({"student_id": "a", "exercise_id": "e", "score": 1})", "this is JSON"},
       }) {
    EXPECT_THAT(List(text).status(), IsInvalid(remedy)) << text;
  }
  for (const auto& [text, remedy] : std::vector<std::pair<std::string, std::string>>{
           {"student_id,a,b,Total\nann,1,0,1\n", "leave out \"Total\""},
           {"student_id,Summe,a,b,c\nx,2,1,1,0\ny,0,0,0,0\nz,2,0,1,1\n", "leave out \"Summe\""},
           {"student_id,a,b,c,Schnitt\nx,1,1,0,0.67\ny,0,0,0,0\nz,0,0,1,0.33\n",
            "leave out \"Schnitt\""},
           {"student_id,Name,a,b\nx,Ann,1,0\ny,Bob,1,1\n", "--ignore-column"},
           {"student_id,a (5 points),b\nx,1,0\n", "--max-score-in heading"},
           {"student_id,exercise_id,score\nx,1,1\n", "give it as --responses"},
           {"student_id,a,b\nx,A,B\ny,C,B\n", "--key-row"},
       }) {
    EXPECT_THAT(Sheet(text).status(), IsInvalid(remedy)) << text;
  }
}

TEST_F(Layouts, AccountSaysWhatWasReadIgnoredAndSuspect) {
  const Sent sent =
      Must(List("student_id,exercise_id,score,timestamp\nAnna,e,1,\nANNA,e,1,\nZo\u00EB,e,7,"
                "\nZo\u00EB,e,1,\nZoe\u0308,e,1,\n",
                {.labels = folder.Write("labels.csv", "exercise_id,concept_id\nE,add\n")}));
  EXPECT_THAT(sent.account, AllOf(HasSubstr("line 4: score 7"),
                                  HasSubstr("read 4 responses of 4 students to 1 exercise"),
                                  HasSubstr("ignored 1 column: \"timestamp\""),
                                  HasSubstr("--column \"occurred_at=timestamp\""),
                                  HasSubstr("\"Anna\", \"ANNA\", \"Zo\u00EB\", \"Zoe\u0308\""),
                                  HasSubstr("exercise ids differ only"),
                                  HasSubstr("meet no answered exercise; check these ids: \"E\"")));
  EXPECT_THAT(Must(Sheet("student_id,a,b,c,d,e\nann,.5,.5,0,.5,0\n")).account,
              HasSubstr("above half"));
  const Sent sheet = Must(Sheet("student_id,a\nann,1\nClass average,1\nMax,1\n"));
  EXPECT_THAT(sheet.responses, ElementsAre("ann a 1/1"));
  EXPECT_THAT(sheet.account,
              AllOf(HasSubstr("\"Class average\", \"Max\""), Not(HasSubstr("warning"))));
}

TEST_F(Layouts, RowsAreOneAttemptOnlyIfTheirOrderOrConceptsShowIt) {
  const auto count = [&](const std::string& column, const std::string& rows) {
    return Must(List("student_id,exercise_id,score," + column + "\n" + rows)).responses.size();
  };
  EXPECT_EQ(count("id", "a,e,0,1\na,e,1,2\na,e,0,3\n"), 3);
  EXPECT_EQ(count("attempt", "a,e,0,1\na,e,0,2\n"), 2);
  EXPECT_EQ(count("order_id", "a,e,0,1\na,e,0,2\na,e,0,1\n"), 2);
  EXPECT_EQ(count("skill", "a,e,0,x\na,e,1,x\nb,e,1,x\na,e,0,y\na,e,1,y\n"), 3);
  EXPECT_THAT(Must(List("student_id,exercise_id,score,topic\na,e,0,x\na,e,0,y\n")).account,
              HasSubstr("dropped 1 response as duplicates"));
}

TEST(SortedSpool, EqualsAStableSortOnEveryPass) {
  std::mt19937 random(1);
  for (const size_t run_bytes : {100, 50'000, 1 << 20}) {
    SortedSpool spool(run_bytes);
    std::vector<std::pair<SortedSpool::Key, std::string>> records;
    for (int i = 0; i < 2000; ++i) {
      const auto& [key, record] = records.emplace_back(
          SortedSpool::Key{static_cast<int>(random() % 9), static_cast<double>(random() % 9)},
          std::to_string(i) + std::string(random() % 300, 'x'));
      Must(spool.Add(key, record));
    }
    std::ranges::stable_sort(records, {}, [](const auto& each) { return each.first; });
    for (int pass = 0; pass < 2; ++pass) {
      Must(spool.Rewind());
      for (const auto& [key, record] : records) ASSERT_EQ(Must(spool.Next()), record);
      EXPECT_EQ(Must(spool.Next()), std::nullopt);
    }
  }
}

}  // namespace
}  // namespace cogd
