// Files of exercises and concepts, and concepts' names in label sheets.

#include "cli/files/record_files.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/cord.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include "cli/files/label_file.h"
#include "cli/files/output_files.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"
#include "validation/errors.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ExerciseFiles : public ::testing::Test {
 protected:
  absl::StatusOr<RecordFiles> Read(const std::string& text, CourseFiles files = {}) {
    files.exercises = folder.Write("exercises.csv", text);
    return ReadRecords(files, account);
  }

  TempFolder folder;
  Account account;
};

TEST_F(ExerciseFiles, FileAsPeopleSaveItReadsLikeACleanOne) {
  const ExerciseRecord expected{"=a,\n\"b\"", "", true, 4, 0.5, {1, -0.25}};
  for (const char* text : {
           "exercise_id,text,status,choices,expected_score,embedding\n"
           "007,\"=a,\n\"\"b\"\"\",retired,4,0.5,1 -0.25",
           "\xEF\xBB\xBF"
           "Exercise ID;Text;URL;Status;Choices;Expected score;Embedding\r\n"
           "'007;\"'=a,\n\"\"b\"\"\";;Retired;4,0;0,5;[1, -0.25]\r\n;;;;;;\r\n",
           "Bank\n\nembedding\texpected_score\tchoices\tstatus\ttext\texercise_id\n"
           "\"[ 1.0e+00\n -2.5e-01]\"\t.5\t4.0\tRETIRED\t\"=a,\n\"\"b\"\"\"\t007\n",
       }) {
    EXPECT_EQ(Must(Read(text)).catalogue.exercises.at("007"), expected) << text;
  }
}

TEST_F(ExerciseFiles, SaysWhichColumnsItHasAndTakesBlanksForNoValue) {
  const RecordFiles read = Must(Read("id,question,choices,expected_score\ne1,,NA\ne1,,,\n",
                                     {.aliases = {{"exercise_id", "id"}, {"text", "question"}}}));
  EXPECT_EQ(read.catalogue.exercises.at("e1"), ExerciseRecord{});
  EXPECT_THAT(read.exercise_fields,
              ::testing::FieldsAre(true, false, false, true, true, false, false));
}

TEST_F(ExerciseFiles, ABankReadsAlikeFromRAndFromPeople) {
  for (const char* text : {
           "\"\",\"a\",\"b\",\"g\",\"u\",\"b1\",\"b2\"\n\"q\",1.5,-2,0.25,1,NA,NA\n\"r\",0.5,NA,NA,"
           "NA,1,0\n",
           "Exercise ID;A;B;G;b1;b2\r\nq;1,5;-2;0,25;;\r\nr;0,5;;;1;0\r\n",
           "exercise_id;a;b;g;b1;b2\nq;1,500;-2,000;0,250;;\nr;0,500;;;1,000;0\n",
           "exercise_id,discrimination,difficulty,guessing,b1,b2\nq,1.5,-2,0.25,,\nr,0.5,,,1,0\n",
           "exercise_id,difficulty,discrimination,basis,a,b,g,b1,b2\nq,9,9,x,1.5,-2,0.25,,\nr,9,9,"
           "x,0.5,,,1,0\n",
       }) {
    const auto exercises = Must(Read(text)).catalogue.exercises;
    EXPECT_EQ(exercises.at("q").parameters, (IrtParameters{1.5, 0.25, {-2}})) << text;
    EXPECT_EQ(exercises.at("r").parameters, (IrtParameters{0.5, 0, {1, 0}})) << text;
  }
  EXPECT_FALSE(Must(Read("exercise_id,A,B,C,D\nq,1,2,3,4\n")).exercise_fields.parameters);
}

TEST_F(ExerciseFiles, ABankThatCouldBeMisreadIsRefused) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"exercise_id,a,b,c\nq,1,2,0.2\n", "--column g=c"},
           {"exercise_id,a1,d\nq,1,2\n", "IRTpars = TRUE"},
           {"\"\",a1,d\nq,1,2\n", "IRTpars = TRUE"},
           {"exercise_id,b\nq,2\n", "for the Rasch model"},
           {"exercise_id,discrimination,difficulty\nq,0.4,0.7\n", "harder or easier"},
           {"exercise_id,difficulty,discrimination,basis\nq,-2,1,trained\n", "harder or easier"},
           {"exercise_id,a,b\nq,-1,2\n", "line 2: discrimination -1 is not above 0"},
           {"exercise_id,a,b,u\nq,1,2,0.9\n", "upper asymptote"},
           {"exercise_id,a,b1,b2\nq,1,,2\n", "b1 is empty"},
       }) {
    EXPECT_THAT(Read(text).status(), IsInvalid(cause)) << text;
  }
}

TEST_F(ExerciseFiles, BadCellsNameTheCauseAndTheLine) {
  for (const auto& [row, cause] : std::vector<std::pair<std::string, std::string>>{
           {",,,,", "exercise_id is empty"},
           {"e1,,,,", "exercise_id \"e1\" has an earlier row"},
           {"e2,draft,,,", "status \"draft\" is neither active nor retired"},
           {"e2,,2.5,,", "choices \"2.5\" is not a whole number"},
           {"e2,,,70,", "expected_score 70 is not a share"},
           {"e2,,,,1 x", "embedding \"x\" is not a number"},
           {"e2,,,,1 2 3", "embedding has 3 numbers, but the earlier ones have 2"},
       }) {
    EXPECT_THAT(Read("exercise_id,status,choices,expected_score,embedding,text\ne1,,,,1 2,a\n" +
                     row + ",b\n")
                    .status(),
                IsInvalid("exercises.csv line 3: " + cause));
  }
}

TEST_F(ExerciseFiles, DifficultyIsReadOnlyIfItIsSaidToBeAShareOfRightAnswers) {
  const std::string text = "exercise_id,Difficulty\ne1,0.9\n";
  const auto read = [&](const CourseFiles& files) {
    return Must(Read(text, files)).catalogue.exercises.at("e1").expected_score;
  };
  EXPECT_THAT(Read(text).status(), IsInvalid("--column expected_score=difficulty"));
  EXPECT_EQ(read({.aliases = {{"expected_score", "difficulty"}}}), 0.9);
  EXPECT_EQ(read({.ignored_columns = {"difficulty"}}), std::nullopt);
}

TEST_F(ExerciseFiles, WrittenRecordsAreReadBackUnchanged) {
  const Catalogue catalogue = {
      {{"e1", {"-1 + 2", "https://example.org", true, 3, 1.0 / 3, {-1.0F / 3, 2}}}, {"e2", {}}},
      {{"a", {"Sums, and more", {0.1F, 1e-30F}}}}};
  const CourseFiles files{.concepts = folder / "concepts.csv", .exercises = folder / "all.csv"};
  Must(WriteConcepts(files.concepts, ConceptTree({{"a"}, {"b"}}), catalogue));
  Must(WriteExercises(files.exercises, catalogue));
  EXPECT_EQ(Must(ReadRecords(files, account)).catalogue, catalogue);
}

class LabelSheets : public ::testing::Test {
 protected:
  absl::StatusOr<LabelFile> Read(const std::string& rows) {
    const std::string header = "exercise_id,concept_id,ruled_out_concept_id\n";
    return ReadLabels({.labels = folder.Write("sheet.csv", header + rows)}, tree, nullptr, account);
  }

  TempFolder folder;
  Account account;
  ConceptTree tree{{{"top", "", "Sums"},
                    {"a", "top", "Sums"},
                    {"b", "top", "a"},
                    {"c", "top", "Other"},
                    {"d", "part", "Other"},
                    {"part", "", "Shapes"}}};
};

TEST_F(LabelSheets, NameStandsForALeafButAnIdComesFirst) {
  const LabelsByExercise labels = Must(Read("e1,SUMS,\ne2,a,\ne3,,Sums\n")).labels;
  EXPECT_THAT(labels.at("e1").given, ElementsAre(0));
  EXPECT_THAT(labels.at("e2").given, ElementsAre(0));
  EXPECT_THAT(labels.at("e3").ruled_out, ElementsAre(0));
}

TEST_F(LabelSheets, EveryBadCellIsListedAtOnce) {
  const absl::Status status = Read("e1,Other,Shapes\ne2,a,\ne3,\"su\nms\",\ne4,a,Sums\n").status();
  EXPECT_THAT(status, IsInvalid("sheet.csv has 4 faults"));
  const std::string listed(status.GetPayload(kFaultListPayload).value_or(absl::Cord()));
  EXPECT_THAT(
      std::vector<std::string>(absl::StrSplit(listed, '\n', absl::SkipEmpty())),
      ElementsAre(
          HasSubstr(
              R"(line 2: 2 concepts are named "Other"; write an id instead, such as "c" or "d")"),
          HasSubstr("line 2: concept \"part\" is a chapter"),
          HasSubstr(R"(line 4: concept "su\nms" is unknown)"),
          HasSubstr("line 6: concept \"a\" is both given and ruled out")));
}

}  // namespace
}  // namespace cogd
