// Labels from the text of public data sets. The bounds leave room for how samples of labels differ.

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <random>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "model/labelling/review.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

class EediText : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string source = FolderOf("eedi2024");
    if (!std::filesystem::exists(source)) GTEST_SKIP() << "there is no eedi2024 in COGD_DATA";
    course = Must(ReadKnownCourse({.labels = source + "/labels.csv",
                                   .concepts = source + "/concepts.csv",
                                   .exercises = source + "/exercises.csv"}));
  }

  // The share of the other exercises that get a true concept, and the model's estimate of it.
  std::pair<double, Coverage> TrainOn(const LabelsByExercise& given,
                                      const OfflineOptions& options = {}) {
    course.data.unanswered_labels = given;
    const Model model = Must(TrainModel(course.data, given, options, [](const auto&) {}));
    double hits = 0;
    for (const auto& [id, truth] : course.labels) {
      const int leaf = model.FindExercise(id).inferred[0].dimension;
      if (!given.contains(id) && std::ranges::binary_search(truth.given, leaf)) ++hits;
    }
    return {hits / static_cast<double>(course.labels.size() - given.size()),
            MeasureCoverage(model).whole};
  }

  KnownCourse course;
};

TEST_F(EediText, NamesAloneFindThreeConceptsInTen) { EXPECT_GE(TrainOn({}).first, 0.3); }

TEST_F(EediText, RandomLabelsFindHalfAndTheEstimateSaysSo) {
  LabelsByExercise given;
  std::ranges::sample(course.labels, std::inserter(given, given.end()), 400, std::mt19937(1));
  const auto [hit_rate, estimate] = TrainOn(given);
  EXPECT_GE(hit_rate, 0.48);
  EXPECT_NEAR(estimate.hit_rate, hit_rate, 0.06);
  EXPECT_LT(estimate.hit_rate_upper - estimate.hit_rate_lower, 0.12);
}

// A part of the course, since all of it would take a minute.
TEST_F(EediText, EncoderFindsMoreThanTheWordsAloneAndTheEstimateSaysSo) {
  const std::string folder = PublishedEncoderFolder("all-MiniLM-L6-v2");
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "COGD_TEST_ENCODERS lacks the encoder";
  LabelsByExercise part;
  std::ranges::sample(course.labels, std::inserter(part, part.end()), 450, std::mt19937(1));
  course.labels = part;
  std::erase_if(course.data.catalogue.exercises,
                [&](const auto& each) { return !part.contains(each.first); });
  LabelsByExercise given;
  std::ranges::sample(part, std::inserter(given, given.end()), 110, std::mt19937(2));
  const OfflineOptions options{.encoder = Must(OpenKeptEncoder(folder))};
  const auto [hit_rate, estimate] = TrainOn(given, options);
  EXPECT_FALSE(options.encoder->kept.tuning.adapter.empty());
  EXPECT_GT(hit_rate, TrainOn(given).first + 0.05);
  EXPECT_NEAR(estimate.hit_rate, hit_rate, 0.1);
}

}  // namespace
}  // namespace cogd
