// Training on exercises' text and embeddings.

#include <algorithm>
#include <cmath>
#include <format>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>
#include <gmock/gmock.h>

#include "model/format/model_bytes.h"
#include "model/labelling/review.h"
#include "model/labelling/suggestions.h"
#include "model/training/label_sources/ridge.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

constexpr int kTopics = 6;
constexpr int kWrittenExercises = 180;

// Exercise n is about topic n % kTopics.
class WrittenCourse : public ::testing::Test {
 protected:
  WrittenCourse() {
    for (int topic = 0; topic < kTopics; ++topic) {
      concepts.push_back({std::format("k{}", topic), "", ""});
    }
  }

  static std::string Id(int exercise) { return std::format("e{:03}", exercise); }

  // The same made-up word for the same number.
  static std::string Word(int number) {
    std::mt19937 letters(number);
    std::string word(7, ' ');
    for (char& letter : word) letter = static_cast<char>('a' + letters() % 26);
    return word + ' ';
  }

  // Each topic has six words of its own, and all share twenty.
  void WriteTexts() {
    for (int exercise = 0; exercise < kWrittenExercises; ++exercise) {
      std::string& text = catalogue.exercises[Id(exercise)].text;
      for (int i = 0; i < 5; ++i) {
        text += Word(exercise % kTopics * 6 + static_cast<int>(random() % 6));
        text += Word(100 + static_cast<int>(random() % 20));
      }
    }
  }

  void NameTopics() {
    for (int topic = 0; topic < kTopics; ++topic) {
      concepts[topic].name = Word(topic * 6) + Word(topic * 6 + 1);
      catalogue.concepts[concepts[topic].id].description =
          Word(topic * 6 + 2) + Word(topic * 6 + 3);
    }
  }

  std::vector<float> EmbeddingOf(int topic) {
    std::vector<float> embedding(16);
    for (float& value : embedding) value = std::normal_distribution<float>(1, 0.15)(random);
    embedding[topic] += 1;
    return embedding;
  }

  void Label(int count) {
    for (int exercise = 0; exercise < count; ++exercise)
      labels[Id(exercise)] = {{exercise % kTopics}};
  }

  // Students answer the first 150 exercises, of which the odd multiples of kTopics are harder.
  void Answer() {
    for (int student = 0; student < 60; ++student) {
      for (int exercise = 0; exercise < 150; ++exercise) {
        const bool is_right = std::bernoulli_distribution(IsHard(exercise) ? 0.2 : 0.8)(random);
        responses.Add(std::to_string(student), {Id(exercise), is_right ? 1.0 : 0.0});
      }
    }
  }

  static bool IsHard(int exercise) { return exercise / kTopics % 2 == 1; }

  Model Fit() const {
    DataSet data = DataSetBuilder(responses).Build(ConceptTree(concepts), labels);
    data.catalogue = catalogue;
    return Train(data, {.device = Device::kCpu}, [](std::string_view, double) {});
  }

  static double ShareRight(const Model& model) {
    double hits = 0;
    for (int exercise = 0; exercise < kWrittenExercises; ++exercise) {
      hits += model.FindExercise(Id(exercise)).inferred[0].dimension == exercise % kTopics ? 1 : 0;
    }
    return hits / kWrittenExercises;
  }

  std::mt19937 random{1};
  std::vector<Concept> concepts;
  Catalogue catalogue;
  LabelsByExercise labels;
  DataSetBuilder responses;
};

TEST_F(WrittenCourse, NamesAloneLabelACourseWithoutResponses) {
  WriteTexts();
  NameTopics();
  const Model model = DecodeModel(EncodeModel(Fit()));
  EXPECT_GT(ShareRight(model), 0.95);
  EXPECT_EQ(MeasureCoverage(model).whole.inferred, kWrittenExercises);
  EXPECT_EQ(model.exercises[1].curve.relevance[0].dimension, 1);
  EXPECT_EQ(model.exercises[1].curve.discrimination, 1);
}

TEST_F(WrittenCourse, NamedConceptNeedsNoLabelBesideLabelledOnes) {
  WriteTexts();
  NameTopics();
  Label(60);
  std::erase_if(labels, [](const auto& each) { return each.second.given[0] == 0; });
  EXPECT_GT(ShareRight(Fit()), 0.95);
}

TEST_F(WrittenCourse, LabelsAloneAreEnoughAndMoreNarrowTheInterval) {
  WriteTexts();
  std::vector<double> widths;
  for (const int count : {12, 90}) {
    Label(count);
    const Model model = Fit();
    EXPECT_GT(ShareRight(model), 0.9);
    const Coverage whole = MeasureCoverage(model).whole;
    widths.push_back(whole.hit_rate_upper - whole.hit_rate_lower);
  }
  EXPECT_LT(widths[1], widths[0] / 2);
}

TEST_F(WrittenCourse, WrongLabelIsASuspect) {
  WriteTexts();
  Label(90);
  labels[Id(7)] = {{4}};
  const std::vector<Suspect> suspects = FindSuspects(Fit());
  ASSERT_FALSE(suspects.empty());
  EXPECT_EQ(suspects[0].exercise, 7);
}

TEST_F(WrittenCourse, EmbeddingsAloneLabelACourse) {
  for (int exercise = 0; exercise < kWrittenExercises; ++exercise) {
    catalogue.exercises[Id(exercise)].embedding = EmbeddingOf(exercise % kTopics);
  }
  for (int topic = 0; topic < kTopics; ++topic) {
    catalogue.concepts[concepts[topic].id].embedding = EmbeddingOf(topic);
  }
  EXPECT_GT(ShareRight(Fit()), 0.95);
}

TEST_F(WrittenCourse, ConceptsWithoutEmbeddingsBorrowThemThroughTheText) {
  WriteTexts();
  NameTopics();
  for (int exercise = 0; exercise < kWrittenExercises; ++exercise) {
    ExerciseRecord& record = catalogue.exercises[Id(exercise)];
    record.embedding = EmbeddingOf(exercise % kTopics);
    if (exercise >= 60) record.text.clear();
  }
  EXPECT_GT(ShareRight(Fit()), 0.95);
}

TEST_F(WrittenCourse, SuggestionsVisitEveryTopicBeforeAnyAnswer) {
  WriteTexts();
  std::set<int> topics;
  for (const Suggestion& each : SuggestExercises(Fit(), kTopics, {})) {
    topics.insert(each.exercise % kTopics);
  }
  EXPECT_EQ(topics.size(), kTopics);
}

TEST_F(WrittenCourse, UnansweredExercisesComeLastWithTheDifficultyThatTheirTextSuggests) {
  WriteTexts();
  Label(30);
  labels["a-labelled-only"] = {{2}};
  for (int exercise = 0; exercise < kWrittenExercises; ++exercise) {
    catalogue.exercises[Id(exercise)].text += IsHard(exercise) ? "prove rigorously" : "name one";
  }
  Answer();
  const Model model = Fit();
  ASSERT_EQ(model.exercises.size(), kWrittenExercises + 1);
  EXPECT_EQ(model.exercise_ids.ids()[150], "a-labelled-only");
  EXPECT_GT(ShareRight(model), 0.95);
  double gap = 0;
  for (int exercise = 150; exercise < 174; ++exercise) {
    const Exercise& unanswered = model.FindExercise(Id(exercise));
    EXPECT_EQ(unanswered.response_count, 0);
    gap += (IsHard(exercise) ? 1 : -1) * unanswered.curve.difficulty / 12;
  }
  EXPECT_GT(gap, 1.5);
}

TEST_F(WrittenCourse, TextThatSaysNothingOfDifficultyLeavesItTypical) {
  WriteTexts();
  Label(30);
  Answer();
  const Model model = Fit();
  const ResponseCurve& curve = model.exercises.back().curve;
  EXPECT_EQ(curve, model.typical.Curve(curve.relevance));
}

TEST(Ridge, ApproachesTheExactSolutionForEveryBlockOfTargets) {
  constexpr int kDocuments = 50;
  constexpr int kTargets = 40;
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  const Eigen::MatrixXf x =
      Eigen::MatrixXf::NullaryExpr(kDocuments, 30, [&] { return normal(random); })
          .eval()
          .rowwise()
          .normalized();
  Features features{.column_count = 30};
  Examples examples{.target_count = kTargets};
  for (int document = 0; document < kDocuments; ++document) {
    std::vector<Entry> row(30);
    for (int column = 0; column < 30; ++column) row[column] = {column, x(document, column)};
    features.rows.AddRow(row);
    if (document < kTargets) examples.Add(document, {{{document, 1}}});
  }
  const Eigen::MatrixXf kernel = x * x.topRows(kTargets).transpose();
  const Eigen::MatrixXf identity = Eigen::MatrixXf::Identity(kTargets, kTargets);
  const Eigen::MatrixXf exact =
      kernel * (kernel.topRows(kTargets) + identity).llt().solve(identity);
  Eigen::MatrixXf found(kDocuments, kTargets);
  const auto take = [&](int document, int target, std::span<const float> values) {
    for (const float value : values) found(document, target++) = value;
  };
  PredictByRidge(features, FirstDocuments(kDocuments), examples, {1, 30}, take);
  EXPECT_TRUE(found.isApprox(exact, 1e-3));
  PredictBySimilarity(features, FirstDocuments(kDocuments), examples, take);
  EXPECT_TRUE(found.isApprox(kernel, 1e-4));
}

}  // namespace
}  // namespace cogd
