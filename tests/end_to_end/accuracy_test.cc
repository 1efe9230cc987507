// One fold of each public data set. The bounds leave room for how folds differ.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "model/checks/exercise_flags.h"
#include "model/labelling/review.h"
#include "model/labelling/suggestions.h"
#include "model/student/predictions.h"
#include "tests/support/process.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

// The rows of the first fold, or null if the data set is not there.
nlohmann::json Evaluate(const std::string& name, const std::string& label_share,
                        std::vector<std::string> words) {
  const std::string source = FolderOf(name);
  if (!std::filesystem::exists(source)) return nullptr;
  words.insert(words.begin(),
               {"cogd", "evaluate", "--concepts", source + "/concepts.csv", "--labels",
                source + "/labels.csv", "--responses", source + "/responses.csv", "--label-shares",
                label_share, "--folds", "1", "--format", "json"});
  return nlohmann::json::parse(OutputOf(words));
}

TEST(RealData, MatmatIsAheadOfThePaper) {
  const nlohmann::json rows = Evaluate("matmat", "0.1", {"--models", "dcd"});
  if (rows.is_null()) GTEST_SKIP() << "there is no matmat in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], 0.775);
  EXPECT_GE(rows[0]["doa"], 0.82);
  EXPECT_GE(rows[0]["hr1"], 0.945);
  EXPECT_GE(rows[0]["hr2"], 0.98);
  EXPECT_LE(rows[0]["ece"], 0.01);
}

TEST(RealData, ManyConceptsNeedNoOtherSettings) {
  const nlohmann::json rows = Evaluate("assist09", "0.1", {"--models", "dcd,pmf"});
  if (rows.is_null()) GTEST_SKIP() << "there is no assist09 in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], 0.797);
  EXPECT_GE(rows[0]["auc"], rows[1]["auc"]);
  EXPECT_GE(rows[1]["auc"], 0.781);
  EXPECT_GE(rows[0]["hr1"], 0.83);
  EXPECT_GE(rows[0]["hr2"], 0.9);
}

TEST(RealData, OneExamIsPredictedAsWellAsByIrt) {
  const nlohmann::json rows = Evaluate("math1", "1", {"--models", "dcd,irt"});
  if (rows.is_null()) GTEST_SKIP() << "there is no math1 in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], rows[1]["auc"].get<double>() - 0.001);
  EXPECT_GE(rows[1]["auc"], 0.84);
}

TEST(RealData, AdaptiveExamPredictsTheRestBetterThanARandomOne) {
  const nlohmann::json rows = Evaluate("math1", "1", {"--adaptive", "--lengths", "3,5,8"});
  if (rows.is_null()) GTEST_SKIP() << "there is no math1 in COGD_DATA";
  for (const int adaptive : {0, 3, 6}) {
    EXPECT_GT(rows[adaptive]["auc_reserved"], rows[adaptive + 2]["auc_reserved"]);
  }
}

TEST(RealData, RepeatedPracticeIsPredictedFarBetterThanByKnowledgeTracing) {
  const nlohmann::json rows = Evaluate("cloze", "1", {"--forward", "--models", "dcd,dkt,bkt"});
  if (rows.is_null()) GTEST_SKIP() << "there is no cloze in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], 0.875);
  EXPECT_LE(rows[0]["ece"], 0.02);
  EXPECT_GE(rows[0]["auc"], rows[1]["auc"].get<double>() + 0.05);
  // The rivals are sound, so the lead is not their failure.
  EXPECT_GE(rows[1]["auc"], 0.8);
  EXPECT_GE(rows[2]["auc"], 0.73);
}

TEST(RealData, SmallCourseIsPredictedBetterThanByDeepKnowledgeTracing) {
  const nlohmann::json rows = Evaluate("forget-se", "1", {"--forward", "--models", "dcd,dkt"});
  if (rows.is_null()) GTEST_SKIP() << "there is no forget-se in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], 0.77);
  EXPECT_GT(rows[0]["auc"], rows[1]["auc"]);
  EXPECT_GE(rows[1]["auc"], 0.75);
}

TEST(RealData, CourseThatGetsNewExercisesEachWeekIsAheadOfEloAndHoldsItsMasteries) {
  const std::string source = FolderOf("forget-se");
  if (!std::filesystem::exists(source)) GTEST_SKIP() << "there is no forget-se in COGD_DATA";
  const auto rows = nlohmann::json::parse(OutputOf(
      {"cogd", "evaluate", "--live", "--concepts", source + "/concepts.csv", "--labels",
       source + "/labels.csv", "--responses", source + "/responses.csv", "--format", "json"}));
  EXPECT_NEAR(rows[1]["auc"], 0.743, 0.001);
  EXPECT_GE(rows[0]["auc"], rows[1]["auc"].get<double>() + 0.02);
  EXPECT_LE(rows[0]["log_loss"], 0.575);
  EXPECT_LE(rows[0]["ece"], 0.02);
  EXPECT_LE(rows[0]["idle_move"], 0.017);
  EXPECT_LE(rows[0]["lost_mastery"], 0.01);
  EXPECT_GE(rows[0]["mastered_share"], 0.052);
  EXPECT_LE(rows[0]["regained_share"], 0.1);
}

TEST(RealData, DiagnosisFollowsAStudentAndIsNotFooledByRetries) {
  const std::string source = FolderOf("cloze");
  if (!std::filesystem::exists(source)) GTEST_SKIP() << "there is no cloze in COGD_DATA";
  const KnownCourse course = Must(ReadKnownCourse({.responses = source + "/responses.csv",
                                                   .labels = source + "/labels.csv",
                                                   .concepts = source + "/concepts.csv",
                                                   .attempt_policy = AttemptPolicy::kAll}));
  const Model model = Must(TrainModel(course.data, course.labels, {}, [](const auto&) {}));
  std::vector<std::string> ids;
  for (const auto& [id, labels] : course.labels) {
    if (labels.given == std::vector{0}) ids.push_back(id);
  }
  constexpr int64_t kSecond = 1'000'000;
  for (const int64_t pause : {5 * kSecond, 60 * kSecond, 86'400 * kSecond}) {
    const auto after = [&](std::string_view scores, size_t tries, int64_t wait = 0) {
      std::vector<Response> answers;
      answers.reserve(scores.size());
      int64_t time = 0;
      for (size_t i = 0; i < scores.size(); ++i) {
        answers.push_back({ids[i / tries % ids.size()], scores[i] == '1' ? 1.0 : 0.0, 1,
                           ResponseTime::Given(time += pause)});
      }
      return Student(model, Observe(model, answers, AttemptPolicy::kAll))
          .Diagnose(time + wait)[model.tree.NodeOfLeaf(0)];
    };
    const double improving = after("0000000011111111", 1).expected;
    EXPECT_GE(improving, after("1111111100000000", 1).expected + 0.3);
    EXPECT_LT(after("0000000011111111", 1, kSecond * 86'400 * 30).expected, improving - 0.05);
    EXPECT_LT(after("0001000100010001", 4).mastery_probability, 0.5);
    EXPECT_LT(after("0000", 1).mastery_probability, 0.05);
  }
}

TEST(RealData, PlantedWrongKeysAreFlaggedAndSoundExercisesAreNot) {
  const std::string source = FolderOf("dbe-kt22");
  if (!std::filesystem::exists(source)) GTEST_SKIP() << "there is no dbe-kt22 in COGD_DATA";
  KnownCourse course = Must(ReadKnownCourse({.responses = source + "/responses.csv",
                                             .labels = source + "/labels.csv",
                                             .concepts = source + "/concepts.csv",
                                             .attempt_policy = AttemptPolicy::kFirst}));
  // In every tenth exercise, the key names one of three wrong options.
  const auto is_planted = [](int exercise) { return exercise % 10 == 0; };
  std::mt19937 random(1);
  for (std::vector<NumberedResponse>& responses : course.data.responses) {
    for (NumberedResponse& response : responses) {
      if (!is_planted(response.exercise)) continue;
      response.score = !IsRight(response.Fraction()) && random() % 3 == 0 ? 1 : 0;
    }
  }
  const Model model = Must(TrainModel(course.data, course.labels, {}, [](const auto&) {}));
  Eigen::Array2d flagged = Eigen::Array2d::Zero();
  Eigen::Array2d counts = Eigen::Array2d::Zero();
  for (int exercise = 0; exercise < course.data.exercises.size(); ++exercise) {
    const int kind = is_planted(exercise) ? 1 : 0;
    counts(kind) += 1;
    flagged(kind) += static_cast<double>(
        std::ranges::count(FlagsOf(model, model.exercises[exercise]), ExerciseFlag::kWrongKey));
  }
  std::cout << "flagged " << flagged(1) << " of " << counts(1) << " planted, and " << flagged(0)
            << " of " << counts(0) << " sound\n";
  EXPECT_GE(flagged(1) / counts(1), 0.9);
  EXPECT_LT(flagged(0) / counts(0), 0.02);
}

TEST(RealData, StudentsLeftOutOfTrainingArePredictedAsWellAsIfTheyWereIn) {
  const std::string source = FolderOf("matmat");
  if (!std::filesystem::exists(source)) GTEST_SKIP() << "there is no matmat in COGD_DATA";
  const KnownCourse course = Must(ReadKnownCourse(
      {source + "/responses.csv", source + "/labels.csv", source + "/concepts.csv"}));
  const Fold answers = MakeFold(course.data, course.labels, {.label_share = 0.1});
  const DataSet& everyone = answers.training;
  const DataSet others = MakeStudentFold(everyone, answers.labels, {}).training;

  const auto auc_of_the_left_out = [&](const DataSet& training) {
    const Model model = Must(TrainModel(training, answers.labels, {}, [](const auto&) {}));
    std::vector<Outcome> outcomes;
    for (size_t i = 0; i < answers.held_out.size(); ++i) {
      const auto& [student_id, exercise_id, at] = answers.held_out[i];
      const std::optional<int> student = everyone.students.Find(student_id);
      if (!student || others.students.Find(student_id)) continue;

      outcomes.push_back({Student(model, Observe(model, everyone.ResponsesOf(*student)))
                              .ExpectedScore(exercise_id),
                          answers.held_out_scores[i]});
    }
    return Auc(outcomes);
  };
  const double when_in = auc_of_the_left_out(everyone);
  const double when_out = auc_of_the_left_out(others);
  std::cout << "auc when in training " << when_in << ", when left out " << when_out << '\n';
  EXPECT_GT(when_in, 0.75);
  EXPECT_NEAR(when_out, when_in, 0.005);
}

// Matmat with all of its answers.
class Labelling : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string source = FolderOf("matmat");
    if (!std::filesystem::exists(source)) GTEST_SKIP() << "there is no matmat in COGD_DATA";
    data = Must(ReadKnownCourse(
                    {source + "/responses.csv", source + "/labels.csv", source + "/concepts.csv"}))
               .data;
    truth = data.labels;
  }

  Model Train() const {
    LabelsByExercise labels;
    for (int i = 0; i < data.exercises.size(); ++i)
      labels[data.exercises.ids()[i]] = data.labels[i];
    return Must(TrainModel(data, labels, {}, [](const auto&) {}));
  }

  DataSet data;
  std::vector<Labels> truth;
};

TEST_F(Labelling, TwoPercentOfSuggestedLabelsTellMostOfMatmat) {
  data.labels.assign(truth.size(), {});
  for (const int count : {19, 18}) {
    for (const Suggestion& suggestion : SuggestExercises(Train(), count, {})) {
      data.labels[suggestion.exercise] = truth[suggestion.exercise];
    }
  }
  const Model model = Train();
  std::vector<bool> hits;
  std::vector<bool> sure_hits;
  for (size_t i = 0; i < truth.size(); ++i) {
    if (!data.labels[i].given.empty()) continue;
    const auto [leaf, probability] = model.exercises[i].inferred.front();
    hits.push_back(std::ranges::binary_search(truth[i].given, leaf));
    if (probability >= 0.9) sure_hits.push_back(hits.back());
  }
  const auto share = [](const std::vector<bool>& marks) {
    return static_cast<double>(std::ranges::count(marks, true)) / static_cast<double>(marks.size());
  };
  std::cout << "hr1 " << share(hits) << "; " << sure_hits.size() << " of " << hits.size()
            << " are sure, and " << share(sure_hits) << " of those are right\n";
  EXPECT_GE(share(hits), 0.92);
  EXPECT_GE(share(sure_hits), 0.98);
  EXPECT_NEAR(MeasureCoverage(model).whole.hit_rate, share(hits), 0.05);
}

TEST_F(Labelling, SwappedLabelsAreTheTopSuspects) {
  std::mt19937 random(1);
  const int leaves = data.tree.leaf_count();
  int swapped = 0;
  for (Labels& labels : data.labels) {
    if (random() % 20 != 0) continue;
    labels.given = {(labels.given[0] + std::uniform_int_distribution(1, leaves - 1)(random)) %
                    leaves};
    ++swapped;
  }
  const std::vector<Suspect> suspects = FindSuspects(Train());
  const auto found =
      std::ranges::count_if(std::views::take(suspects, swapped), [&](const Suspect& suspect) {
        return data.labels[suspect.exercise] != truth[suspect.exercise];
      });
  std::cout << found << " of " << swapped << " swapped labels are among as many top suspects\n";
  EXPECT_GE(found, 0.97 * swapped);
}

}  // namespace
}  // namespace cogd
