// The RPCs that answer from a model.

#include <random>
#include <string>
#include <vector>

#include "google/rpc/error_details.pb.h"
#include "model/student/predictions.h"
#include "tests/model/random_model.h"
#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;

using WithoutAModel = RunningServer;

TEST_F(WithoutAModel, QuestionsSayWhatToDo) {
  const auto says_so = FailsWith(StatusCode::kFailedPrecondition, "has no concepts; send them");
  const auto needs_training = FailsWith(StatusCode::kFailedPrecondition, "call StartTraining");
  EXPECT_THAT(StatusOf(&Diagnoses::BatchGetProficiency, "student_ids: 'ann'"), says_so);
  EXPECT_THAT(StatusOf(&Diagnoses::ListProficiency), says_so);
  EXPECT_THAT(StatusOf(&Diagnoses::ListProficiencySnapshots), needs_training);
  EXPECT_THAT(StatusOf(&Diagnoses::PredictScores), says_so);
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose), says_so);
  EXPECT_THAT(StatusOf(&Diagnoses::SelectNextExercises), says_so);
  EXPECT_THAT(StatusOf(&Diagnoses::GetProficiencyHistory, "student_id: 'ann'"), says_so);
  EXPECT_THAT(StatusOf(&Diagnoses::GetMasteredConcepts, "student_id: 'ann'"), says_so);
  EXPECT_THAT(StatusOf(&Training::GetModel), needs_training);
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  ASSERT_TRUE(details.ParseFromString(last_status.error_details()));
  ASSERT_TRUE(details.details(0).UnpackTo(&info));
  EXPECT_EQ(info.reason(), "NO_MODEL");
}

TEST_F(WithoutAModel, ConceptsAndLabelsAreEnoughToDiagnoseAndSelect) {
  Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'a' } concepts { concept_id: 'b' }");
  for (int i = 0; i < 20; ++i) {
    Call(&Exercises::UpdateLabels,
         absl::StrCat("updates { exercise_id: '", i, "' labels { concept_ids: '",
                      i < 10 ? "a" : "b", "' } }"));
  }
  const v1::ConceptProficiency prior = Call(&Diagnoses::Diagnose).student().concepts(0);
  EXPECT_GT(prior.upper() - prior.lower(), 0.5);
  for (const std::string goal : {"MEASURE", "PRACTISE", "LEARN"}) {
    const auto next = Call(&Diagnoses::SelectNextExercises, "concept_ids: 'b' goal: GOAL_" + goal);
    EXPECT_GE(std::stoi(next.exercises(0).exercise_id()), 10) << goal;
    EXPECT_EQ(next.model_version(), 0);
  }
  for (int i = 0; i < 10; ++i) {
    Answer("ann", std::to_string(i), 1);
    Answer("bob", std::to_string(i), 0);
  }
  const auto students = Call(&Diagnoses::ListProficiency).students();
  EXPECT_GT(students[0].concepts(0).proficiency(), prior.proficiency() + 0.2);
  EXPECT_LT(students[1].concepts(0).proficiency(), prior.proficiency() - 0.2);
  const auto scores = Call(&Diagnoses::PredictScores,
                           "pairs { student_id: 'ann' exercise_id: '15' } pairs { student_id: "
                           "'bob' exercise_id: '15' }")
                          .predictions();
  EXPECT_GT(scores[0].predicted_score(), scores[1].predicted_score());
  EXPECT_EQ(
      Call(&Diagnoses::ExplainProficiency, "student_id: 'ann' concept_id: 'a'").answers_size(), 5);
  EXPECT_EQ(Call(&Diagnoses::GetProficiencyHistory, "student_id: 'ann'").points_size(), 10);
  EXPECT_EQ(Call(&Diagnoses::GetMasteredConcepts, "student_id: 'bob'").concepts_size(), 0);
  Call(&Groups::UpdateGroup, "group_id: 'g' added_student_ids: 'ann'");
  // A course's mean needs five students.
  for (int i = 0; i < 40; ++i)
    Answer(absl::StrCat("s", i / 10), std::to_string(i % 10), i < 20 ? 1 : 0);
  double sum = 0;
  for (const auto all = Call(&Diagnoses::ListProficiency); const auto& each : all.students()) {
    sum += each.concepts(0).proficiency();
  }
  EXPECT_NEAR(Call(&Groups::GetGroupSummary, "group_id: 'g'").concepts(0).course_proficiency(),
              sum / 6, 1e-9);
}

TEST_F(WithAModel, LiveRepliesAreTheModelsPosteriorOfTheStoredAnswers) {
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.6 }");
  for (int count = 0; count < 20; count += 4) {
    const std::string id = std::to_string(count);
    const std::vector<Response> attempts = RandomResponses(model, count, random);
    for (const Response& attempt : attempts) Answer(id, attempt.exercise, attempt.score);
    const std::vector<Observation> observations = Observe(model, attempts);
    const std::vector<Proficiency> expected =
        Student(model, observations, {.mastery_threshold = 0.6}).Diagnose();

    const v1::StudentProficiency student = ProficiencyOf(id);
    EXPECT_EQ(student.unknown_student(), count == 0);
    ASSERT_EQ(student.concepts_size(), model.tree.node_count());
    for (int node = 0; node < student.concepts_size(); ++node) {
      const v1::ConceptProficiency& got = student.concepts(node);
      EXPECT_EQ(got.concept_id(), model.tree.concepts()[node].id);
      EXPECT_THAT(expected[node], ::testing::FieldsAre(got.proficiency(), got.lower(), got.upper(),
                                                       got.mastery_probability(), got.answers()));
    }
    const std::string frozen =
        "model_version: 1 pairs { student_id: '" + id + "' exercise_id: 'e7' }";
    EXPECT_EQ(Call(&Diagnoses::PredictScores, frozen).predictions(0).predicted_score(),
              Student(model, observations).ExpectedScore("e7"));
    EXPECT_EQ(Predict(id, "e7").unknown_student(), count == 0);
  }
}

TEST_F(WithAModel, NewStudentMovesWithEachAttempt) {
  const auto k0 = [&] { return ProficiencyOf("new").concepts(kK0).proficiency(); };
  const double prior = k0();
  Answer("new", "e0", 1);
  const double after_right = k0();
  EXPECT_GT(after_right, prior);
  Answer("new", "e0", 0);
  const double after_wrong = k0();
  EXPECT_LT(after_wrong, after_right);
  Answer("new", "e6", 0);
  EXPECT_LT(k0(), after_wrong);
}

TEST_F(WithAModel, BatchesAnswerInTheOrderAsked) {
  const auto diagnoses = Call(&Diagnoses::BatchGetProficiency, "student_ids: ['x', 'ann', 'x']");
  ASSERT_EQ(diagnoses.students_size(), 3);
  EXPECT_EQ(diagnoses.students(1).concepts(kK0).answers(), 1);
  EXPECT_TRUE(diagnoses.students(2).unknown_student());
  EXPECT_EQ(diagnoses.model_version(), 1);
  EXPECT_EQ(diagnoses.watermark(), Call(&Courses::GetCourse).course().watermark());

  const auto scores = Call(&Diagnoses::PredictScores, R"(
      pairs { student_id: 'x' exercise_id: 'e1' } pairs { student_id: 'ann' exercise_id: 'e2' }
      pairs { student_id: 'x' exercise_id: 'e3' })");
  ASSERT_EQ(scores.predictions_size(), 3);
  EXPECT_EQ(scores.predictions(1).predicted_score(), Predict("ann", "e2").predicted_score());
  EXPECT_EQ(scores.predictions(2).predicted_score(), Predict("x", "e3").predicted_score());
}

TEST_F(WithAModel, BadQuestionNamesItsRow) {
  EXPECT_THAT(StatusOf(&Diagnoses::BatchGetProficiency, "student_ids: ['ann', '']"),
              IsInvalid("student_ids[1] is empty"));
  EXPECT_THAT(StatusOf(&Diagnoses::BatchGetProficiency, Repeated("student_ids: 'a' ", 1001)),
              IsInvalid("at most 1000"));
  EXPECT_THAT(StatusOf(&Diagnoses::PredictScores, "pairs { student_id: 'ann' }"),
              IsInvalid("pairs[0]: exercise_id is empty"));
  EXPECT_THAT(StatusOf(&Diagnoses::ListProficiencySnapshots, "model_version: 9"),
              FailsWith(StatusCode::kNotFound, "no model 9"));
}

TEST_F(WithAModel, ExerciseIsTypicalAndFlaggedUntilItHasAnAnswer) {
  EXPECT_EQ(Predict("ann", "e0").exercise_basis(), v1::EXERCISE_BASIS_TRAINED);
  EXPECT_EQ(Predict("ann", "fresh").exercise_basis(), v1::EXERCISE_BASIS_TYPICAL);
  EXPECT_EQ(Describe("fresh").difficulty(), model.unknown_exercise.curve.difficulty);
  const auto sent = [&] {
    return Call(&Diagnoses::Diagnose, "answers { exercise_id: 'fresh' score: 1 }").student();
  };
  EXPECT_EQ(sent().untrained_answers(), 1);
  EXPECT_EQ(sent().concepts(kK0).answers(), 0);

  Label("fresh", "k0");
  EXPECT_EQ(Predict("ann", "fresh").exercise_basis(), v1::EXERCISE_BASIS_LABELS);
  EXPECT_EQ(Describe("fresh").difficulty(), model.typical.difficulty(0));
  EXPECT_EQ(sent().concepts(kK0).answers(), 1);

  Answer("new", "fresh", 1);
  EXPECT_EQ(Predict("ann", "fresh").exercise_basis(), v1::EXERCISE_BASIS_TRAINED);
  EXPECT_LT(Describe("fresh").difficulty(), model.typical.difficulty(0));
  EXPECT_EQ(sent().untrained_answers(), 0);
  const auto frozen = Call(&Diagnoses::BatchGetProficiency, "student_ids: 'new' model_version: 1");
  EXPECT_EQ(frozen.students(0).untrained_answers(), 1);
}

TEST_F(WithAModel, GivenLabelWinsAtOnceAndGivesWayWhenCleared) {
  const auto likeliest = [&] {
    const v1::ExerciseConcept entry = Describe("e13").concepts(0);
    return std::tuple(entry.concept_id(), entry.probability(), entry.source());
  };
  const auto inferred = std::tuple(std::string("k1"), 0.6, v1::ExerciseConcept::SOURCE_INFERRED);
  EXPECT_EQ(likeliest(), inferred);
  Label("e13", "k4");
  EXPECT_EQ(likeliest(), std::tuple(std::string("k4"), 1.0, v1::ExerciseConcept::SOURCE_GIVEN));
  Call(&Exercises::UpdateLabels, "updates { exercise_id: 'e13' labels {} }");
  EXPECT_EQ(likeliest(), inferred);
}

TEST_F(WithAModel, NextReplyUsesANewlyPublishedModel) {
  const double before = Predict("ann", "e1").predicted_score();
  model.exercises[1].curve.difficulty += 1;
  Publish();
  EXPECT_LT(Predict("ann", "e1").predicted_score(), before);
  EXPECT_EQ(Call(&Diagnoses::PredictScores).model_version(), 2);
}

TEST_F(WithAModel, AnotherServerGivesTheSameReply) {
  const std::string before = ProficiencyOf("ann").SerializeAsString();
  ReplaceServer();
  EXPECT_EQ(ProficiencyOf("ann").SerializeAsString(), before);
}

TEST_F(WithAModel, DamagedModelIsAnErrorAndNeverAnAnswer) {
  RunSql(url, "UPDATE models SET model_bytes = set_byte(model_bytes, 50, 255)");
  EXPECT_THAT(StatusOf(&Diagnoses::PredictScores), FailsWith(StatusCode::kDataLoss, "checksum"));
}

TEST_F(WithAModel, ListsHoldEachStudentAndExerciseOnce) {
  std::vector<std::string> students;
  ForEachPage(&Diagnoses::ListProficiency, "", [&](const auto& page) {
    for (const auto& student : page.students()) students.push_back(student.student_id());
  });
  EXPECT_THAT(students, ElementsAre("ann", "bob", "cy"));
  std::vector<std::string> exercises;
  ForEachPage(&Exercises::ListExercises, "", [&](const auto& page) {
    for (const auto& exercise : page.exercises()) exercises.push_back(exercise.exercise_id());
  });
  EXPECT_THAT(exercises, ::testing::UnorderedElementsAreArray(model.exercise_ids.ids()));
}

TEST_F(WithAModel, SnapshotsAreListedByModelOrByStudent) {
  Answer("al", "e0", 0);
  Publish();
  Publish();
  const auto list = [&](const std::string& filter) {
    std::vector<std::string> keys;
    ForEachPage(&Diagnoses::ListProficiencySnapshots, filter, [&](const auto& page) {
      for (const v1::ProficiencySnapshot& each : page.snapshots()) {
        keys.push_back(absl::StrCat(each.student_id(), each.model_version()));
      }
    });
    return keys;
  };
  EXPECT_THAT(list(""), ElementsAre("al3", "ann3", "bob3", "cy3"));
  EXPECT_THAT(list("model_version: 1"), ElementsAre("ann1", "bob1", "cy1"));
  EXPECT_THAT(list("student_id: 'bob'"), ElementsAre("bob1", "bob2", "bob3"));
  EXPECT_THAT(list("student_id: 'al' model_version: 1"), ElementsAre());
}

TEST_F(WithAModel, ModelsAndJobsAreListedNewestFirst) {
  Publish();
  Publish();
  std::string listed;
  ForEachPage(&Training::ListModels, "", [&](const auto& page) {
    for (const v1::Model& each : page.models()) {
      absl::StrAppend(&listed, each.model_version(), each.active() ? "* " : " ");
    }
  });
  ForEachPage(&Training::ListJobs, "", [&](const auto& page) {
    for (const v1::Job& job : page.jobs()) absl::StrAppend(&listed, job.job_id());
  });
  EXPECT_EQ(listed, "3* 2 1 321");
}

}  // namespace
}  // namespace cogd
