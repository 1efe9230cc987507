#include "model/parameters/relabel.h"

#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "model/format/model_bytes.h"
#include "model/parameters/relevance.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;

class Relabelling : public ::testing::Test {
 protected:
  Model Relabelled() const { return Relabel(trained_, trained_.tree, labels_); }

  std::mt19937 random_{1};
  Model trained_ = RandomModel(random_);
  LabelsByExercise labels_ = LabelsOf(trained_);
};

TEST_F(Relabelling, ChangesNothingIfNothingChanged) {
  EXPECT_EQ(EncodeModel(Relabelled()), EncodeModel(trained_));
}

TEST_F(Relabelling, WithholdsStatisticsOfFewerThanFiveStudents) {
  for (const int students : {4, 5}) {
    trained_.exercises[0].response_count = students;
    trained_.exercises[0].statistics = {.mean_score = 0.75, .slope_error = 1, .duplicate_of = 1};
    trained_.record.prerequisites[{"k1", "k0"}] = {.students = students, .concept_score = 0.75};
    const Model served = Relabelled();
    const double expected = students == 5 ? 0.75 : 0;
    EXPECT_EQ(served.exercises[0].statistics.mean_score, expected);
    EXPECT_EQ(served.exercises[0].statistics.duplicate_of, 1);
    EXPECT_EQ(served.record.prerequisites.at({"k1", "k0"}).concept_score, expected);
  }
}

TEST_F(Relabelling, GivenLabelWinsOverTheInferredOnes) {
  labels_["e12"].given = {4, 5};
  const ResponseCurve curve = Relabelled().FindExercise("e12").curve;
  EXPECT_THAT(curve.relevance, ElementsAre(ConceptWeight{4, 0.5}, ConceptWeight{5, 0.5}));
  EXPECT_EQ(curve.difficulty, trained_.FindExercise("e12").curve.difficulty);
}

TEST_F(Relabelling, ClearedLabelGivesWayToTheInferredOnes) {
  labels_.erase("e0");
  const Relevance relevance = Relabelled().FindExercise("e0").curve.relevance;
  EXPECT_EQ(relevance[0].dimension, 0);
  EXPECT_NEAR(relevance[0].weight, (0.6 - 1.0 / 6) / (1 - 1.0 / 6), 1e-9);
}

TEST_F(Relabelling, RuledOutConceptPassesItsChanceToTheRest) {
  labels_["e12"].ruled_out = {0};
  const Exercise exercise = Relabelled().FindExercise("e12");
  EXPECT_EQ(exercise.inferred[0].dimension, 1);
  EXPECT_NEAR(exercise.inferred[0].weight, 0.25 / 0.4, 1e-9);
  for (const ConceptWeight& part : exercise.inferred) EXPECT_NE(part.dimension, 0);
}

TEST_F(Relabelling, NewLabelledExerciseIsTypicalOfItsConcept) {
  labels_["new"].given = {2};
  const Exercise exercise = Relabelled().FindExercise("new");
  EXPECT_THAT(exercise.curve.relevance, ElementsAre(ConceptWeight{2, 1}));
  EXPECT_EQ(exercise.curve.difficulty, trained_.typical.difficulty(2));
  EXPECT_EQ(exercise.response_count, 0);
}

TEST_F(Relabelling, AuthorsDifficultyAppliesOnlyToAnExerciseThatTheModelLacks) {
  const Catalogue catalogue = {{{"e0", {.is_retired = true, .expected_score = 0.1}},
                                {"new", {.expected_score = 0.1}},
                                {"sure", {.expected_score = 1}}}};
  labels_["new"].given = {2};
  const Model model = Relabel(trained_, trained_.tree, labels_, catalogue);
  EXPECT_NEAR(model.FindExercise("new").curve.ExpectedScore({0, model.population.Covariance(2, 2)}),
              0.1, 1e-3);
  EXPECT_EQ(model.FindExercise("e0").curve, trained_.FindExercise("e0").curve);
  EXPECT_TRUE(model.FindExercise("e0").is_retired);
  EXPECT_TRUE(model.IsFinite());
}

TEST_F(Relabelling, UnansweredExerciseKeepsWhatTrainingInferredForIt) {
  Exercise& placed = trained_.exercises.back();
  placed.response_count = 0;
  placed.has_content = true;
  std::vector<Concept> concepts = trained_.tree.concepts();
  concepts.push_back({"new", "c1"});
  const Exercise exercise = Relabel(trained_, ConceptTree(concepts), labels_).exercises.back();
  EXPECT_EQ(exercise.curve.difficulty, placed.curve.difficulty);
  EXPECT_EQ(exercise.curve.relevance[0].dimension, placed.inferred[0].dimension);
  EXPECT_NEAR(exercise.inferred[0].weight, placed.inferred[0].weight, 1e-9);
}

TEST_F(Relabelling, NewLeafIsLikeItsSiblingsButLessSure) {
  std::vector<Concept> concepts = trained_.tree.concepts();
  concepts.push_back({"new", "c1"});
  const Model model = Relabel(trained_, ConceptTree(concepts), labels_);
  EXPECT_DOUBLE_EQ(model.typical.difficulty(6), trained_.typical.difficulty.segment(3, 3).mean());
  EXPECT_GT(model.population.Covariance(6, 6),
            CovarianceOf(trained_.population).block(3, 3, 3, 3).mean());
  EXPECT_DOUBLE_EQ(model.population.Covariance(0, 4), trained_.population.Covariance(0, 4));
}

TEST_F(Relabelling, LeafThatLosesItsChapterKeepsItsVariance) {
  std::vector<Concept> concepts = trained_.tree.concepts();
  concepts.back().parent_id.clear();
  EXPECT_NEAR(Relabel(trained_, ConceptTree(concepts), labels_).population.Covariance(5, 5),
              trained_.population.Covariance(5, 5), 1e-12);
}

TEST_F(Relabelling, ReorderedTreeGivesTheSameDiagnosis) {
  // The second concept's probability is at the limit for relevance, where rounding would decide.
  for (Exercise& exercise : trained_.exercises) {
    exercise.inferred[1].weight = 0.28;
    exercise.curve.relevance = RelevanceOf(exercise.labels, exercise.inferred, 6);
  }
  const std::vector<Concept>& concepts = trained_.tree.concepts();
  const ConceptTree reversed({concepts.rbegin(), concepts.rend()});
  for (auto& [id, labels] : labels_) labels.given[0] = 5 - labels.given[0];
  const Model model = Relabel(trained_, reversed, labels_);
  const std::vector<Response> attempts = RandomResponses(trained_, 20, random_);
  const std::vector<Proficiency> before = Student(trained_, attempts).Diagnose();
  const std::vector<Proficiency> after = Student(model, Observe(model, attempts)).Diagnose();
  for (size_t node = 0; node < before.size(); ++node) {
    EXPECT_NEAR(after[before.size() - 1 - node].expected, before[node].expected, 1e-6);
  }
}

}  // namespace
}  // namespace cogd
