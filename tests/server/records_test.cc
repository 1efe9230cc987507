// The records of exercises and concepts.

#include <string>
#include <vector>

#include "server/worker/worker.h"
#include "storage/responses/responses.h"
#include "storage/training/training_data.h"
#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Update(const std::string& id, const std::string& fields) {
  return "updates { exercise_id: '" + id + "' record { " + fields + " } } ";
}

class Records : public RunningServer {
 protected:
  int64_t Write(const std::string& text) {
    return Call(&Exercises::UpdateExercises, text).watermark();
  }

  v1::ExerciseRecord RecordOf(const std::string& id) {
    return Call(&Exercises::BatchGetExercises,
                "record_view: RECORD_VIEW_FULL exercise_ids: '" + id + "'")
        .exercises(0)
        .record();
  }

  void ExpectRecord(const std::string& id, const std::string& fields) {
    EXPECT_EQ(RecordOf(id).ShortDebugString(),
              Parse<v1::ExerciseRecord>(fields).ShortDebugString());
  }

  const std::string whole = R"(text: '学\t\\N\n\\frac{1}{2} \'; --' url: 'https://example.org/1' )"
                            "status: EXERCISE_STATUS_RETIRED choices: 4 difficulty: 0 embedding { "
                            "values: [0.1, -1e-40] }";
};

TEST_F(Records, UpdateChangesOnlyTheFieldsThatItHasOrNames) {
  EXPECT_EQ(Write(Update("e1", whole)), 1);
  ExpectRecord("e1", whole);
  EXPECT_EQ(Write(Update("e1", "choices: 4")), 1);
  EXPECT_EQ(Write(Update("e1", "text: 'new' url: '' embedding {}")), 2);
  ExpectRecord("e1", "text: 'new' status: EXERCISE_STATUS_RETIRED choices: 4 difficulty: 0");
  Write(Update("e1", "text: 'unnamed' choices: 5") +
        "update_mask { paths: ['difficulty', 'status', 'choices'] }");
  ExpectRecord("e1", "text: 'new' status: EXERCISE_STATUS_ACTIVE choices: 5");
}

TEST_F(Records, ListHasAsMuchOfEachRecordAsIsAskedFor) {
  Write(Update("e1", whole) + Update("e0", ""));
  const auto list = [&](const std::string& text) { return Call(&Exercises::ListExercises, text); };
  ASSERT_EQ(list("").exercises_size(), 2);
  EXPECT_FALSE(list("").exercises(1).has_record());
  const v1::ExerciseRecord basic = list("record_view: RECORD_VIEW_BASIC").exercises(1).record();
  EXPECT_EQ(basic.url(), "https://example.org/1");
  EXPECT_FALSE(basic.has_embedding());
  EXPECT_THAT(StatusOf(&Exercises::ListExercises, "record_view: 9"), IsInvalid("record_view"));
}

TEST_F(Records, BadFieldIsNamedAndNothingIsStored) {
  for (const auto& [fields, cause] : std::vector<std::pair<std::string, std::string>>{
           {"text: '" + Repeated("x", 32'769) + "'", "text has 32769 bytes; the limit is 32768"},
           {R"(text: 'a\0')", "text contains a NUL"},
           {"url: '" + Repeated("x", 2049) + "'", "url has 2049 bytes"},
           {"status: 9", "status is not one"},
           {"choices: 1", "choices 1 is not from 2 to 100"},
           {"difficulty: 70", "difficulty 70 is not a share"},
           {"difficulty: nan", "difficulty nan is not a share"},
           {"embedding { values: [1, inf] }", "embedding has a number that is not finite"},
           {"embedding { values: 1 }", "embedding has 1 numbers, but the earlier ones have 2"},
           {"embedding { " + Repeated("values: 1 ", 4097) + "}", "embedding has 4097 numbers; the"},
       }) {
    EXPECT_THAT(StatusOf(&Exercises::UpdateExercises, Update("e1", whole) + Update("e2", fields)),
                IsInvalid("updates[1]: record: " + cause));
  }
  EXPECT_THAT(StatusOf(&Exercises::UpdateExercises, Update("e1", "") + Update("e1", "")),
              IsInvalid("has an earlier update"));
  EXPECT_THAT(StatusOf(&Exercises::UpdateExercises, "update_mask { paths: 'txet' }"),
              IsInvalid("\"txet\""));
  EXPECT_EQ(Call(&Exercises::ListExercises).exercises_size(), 0);
}

TEST_F(Records, AllEmbeddingsOfACourseHaveOneLength) {
  const std::string three = "embedding { values: [1, 2, 3] }";
  const std::string tree = "concepts { concept_id: 'a' " + three + " }";
  Write(Update("e1", whole));
  const auto is_refused = FailsWith(StatusCode::kFailedPrecondition, "both 2 and 3 numbers");
  EXPECT_THAT(StatusOf(&Exercises::UpdateExercises, Update("e2", three)), is_refused);
  EXPECT_THAT(StatusOf(&Courses::UpdateConceptTree, tree), is_refused);
  EXPECT_EQ(Call(&Courses::GetConceptTree).concepts_size(), 0);
  Write(Update("e1", "embedding {}"));
  Call(&Courses::UpdateConceptTree, tree);
  EXPECT_THAT(StatusOf(&Exercises::UpdateExercises, Update("e1", whole)), is_refused);
}

TEST_F(Records, TreeWithoutRecordsKeepsThoseOfItsConcepts) {
  const auto send = [&](const std::string& fields) {
    Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'a' " + fields + " }");
    return Call(&Courses::GetConceptTree, "include_embeddings: true").concepts(0);
  };
  send("description: 'Sums' embedding { values: [1, 2] }");
  EXPECT_FALSE(Call(&Courses::GetConceptTree).concepts(0).has_embedding());
  EXPECT_EQ(send("name: 'Adding'").description(), "Sums");
  const v1::Concept cleared = send("description: ''");
  EXPECT_FALSE(cleared.has_description());
  EXPECT_THAT(cleared.embedding().values(), ElementsAre(1, 2));
  EXPECT_THAT(StatusOf(&Courses::UpdateConceptTree,
                       "concepts { concept_id: 'a' description: '" + Repeated("x", 4097) + "' }"),
              IsInvalid("concepts[0]: description has 4097 bytes"));
}

TEST_F(Records, TrainingReadsThemWholeAndServingWithoutTexts) {
  Write(Update("e1", whole));
  Call(&Courses::UpdateConceptTree,
       "concepts { concept_id: 'a' description: 'Sums' embedding { values: [1, 2] } }");
  storage::Database database(url);
  const Catalogue read = Must(storage::ReadTrainingData(database, "maths")).data.catalogue;
  EXPECT_EQ(read.concepts.at("a"), (ConceptRecord{"Sums", {1, 2}}));
  EXPECT_EQ(read.exercises.at("e1").text, RecordOf("e1").text());
  EXPECT_THAT(read.exercises.at("e1").embedding, ElementsAre(0.1F, -1e-40F));
  EXPECT_EQ(Must(storage::ReadCourseContent(database, "maths")).records.exercises.at("e1"),
            (ExerciseRecord{.is_retired = true, .choices = 4, .expected_score = 0}));
}

TEST_F(Records, DeletedCourseLeavesNone) {
  Write(Update("e1", whole));
  Call(&Courses::DeleteCourse);
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM exercises"), "0");
}

TEST_F(Records, ChangeMakesTrainingDueOnceThereAreConcepts) {
  storage::Database database(url);
  const auto claims_a_job = [&] {
    Must(storage::QueueDueJobs(database));
    const auto lease = Must(storage::ClaimJob(database, absl::Hours(1)));
    if (lease) Must(storage::FailJob(database, *lease, "the test trains nothing"));
    return lease.has_value();
  };
  Call(&Courses::UpdateCourse, "settings { retraining { debounce {} } }");
  Write(Update("e1", "text: 'one'"));
  EXPECT_FALSE(claims_a_job());
  EXPECT_THAT(StatusOf(&Training::StartTraining),
              FailsWith(StatusCode::kFailedPrecondition, "has no concepts"));
  Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'a' }");
  EXPECT_TRUE(claims_a_job());
  Write(Update("e1", "text: 'one'"));
  EXPECT_FALSE(claims_a_job());
  Write(Update("e1", "text: 'two'"));
  EXPECT_TRUE(claims_a_job());
}

TEST_F(Records, CourseWithoutResponsesOrLabelsGetsAModel) {
  Call(
      &Courses::UpdateConceptTree,
      "concepts { concept_id: 'a' name: 'Fractions' } concepts { concept_id: 'b' name: 'Angles' }");
  Write(Update("e1", "text: 'Add the fractions'") + Update("e2", "text: 'Measure the angles'"));
  Call(&Training::StartTraining);
  const Worker worker(url, {}, metrics);
  const auto job = [&] { return Call(&Training::GetJob, "job_id: 1").job(); };
  ASSERT_TRUE(Eventually([&] { return job().has_end_time(); }));
  ASSERT_EQ(job().state(), v1::Job::STATE_SUCCEEDED) << job().error();
  const v1::Exercise exercise = Call(&Exercises::ListExercises).exercises(1);
  EXPECT_EQ(exercise.basis(), v1::EXERCISE_BASIS_RECORD);
  EXPECT_EQ(exercise.concepts(0).concept_id(), "b");
}

using ServedRecords = WithAModel;

TEST_F(ServedRecords, RetiredExerciseIsNotSelectedOrSuggestedButItsAnswersCount) {
  const auto suggested = [&] {
    return Call(&Exercises::SuggestExercisesToLabel).suggestions(0).exercise().exercise_id();
  };
  const std::string id = suggested();
  const std::string only = "constraints { pool { exercise_ids: '" + id + "' } }";
  Answer("dee", id, 1);
  const std::string before = ProficiencyOf("dee").ShortDebugString();
  Call(&Exercises::UpdateExercises, Update(id, "status: EXERCISE_STATUS_RETIRED"));
  EXPECT_NE(suggested(), id);
  EXPECT_THAT(Call(&Diagnoses::SelectNextExercises, only).shortage(), HasSubstr("1 retired"));
  EXPECT_EQ(ProficiencyOf("dee").ShortDebugString(), before);
  Call(&Exercises::UpdateExercises, Update(id, "status: EXERCISE_STATUS_ACTIVE"));
  EXPECT_EQ(Call(&Diagnoses::SelectNextExercises, only).exercises_size(), 1);
}

TEST_F(ServedRecords, NewExerciseHasItsAuthorsDifficultyAtOnce) {
  Call(&Exercises::UpdateExercises, Update("new", "difficulty: 0.9"));
  Label("new", "k2");
  EXPECT_NEAR(Predict("nobody", "new").predicted_score(), 0.9, 0.01);
  EXPECT_EQ(Describe("new").basis(), v1::EXERCISE_BASIS_LABELS);
}

TEST_F(ServedRecords, ShareOfNewExercisesIsTheCoursesUnlessTheRequestHasOne) {
  for (Exercise& exercise : model.exercises) exercise.response_count = 100;
  Publish();
  Call(&Exercises::UpdateExercises, Update("new", "difficulty: 1"));
  const auto first = [&](const std::string& text = "") {
    return Call(&Diagnoses::SelectNextExercises, text).exercises(0).exercise_id();
  };
  EXPECT_NE(first(), "new");
  Call(&Courses::UpdateCourse, "settings { new_exercise_share: 1 }");
  EXPECT_EQ(first(), "new");
  EXPECT_NE(first("constraints { new_exercise_share: 0 }"), "new");
  EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises, "constraints { new_exercise_share: 2 }"),
              IsInvalid("constraints: new_exercise_share 2 is not a share"));
  EXPECT_THAT(StatusOf(&Courses::UpdateCourse, "settings { new_exercise_share: nan }"),
              IsInvalid("settings.new_exercise_share"));
}

}  // namespace
}  // namespace cogd
