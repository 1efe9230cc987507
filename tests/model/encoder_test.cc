#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "model/networks/encoder/encode_texts.h"
#include "model/training/pipeline.h"
#include "tests/model/random_encoder.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

float CosineOf(const std::vector<float>& one, const std::vector<float>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0F);
}

class SmallEncoder : public ::testing::Test {
 protected:
  static constexpr int kLeaves = 6;
  static constexpr int kTaught = 240;

  static EncodingResult Encode(const EncodingTask& own, Device device = Device::kCpu) {
    return EncodeTexts(own, device, [](std::string_view, double) {});
  }

  // The share of the untaught exercises that are nearest to their own leaf.
  static double HitRate(const std::vector<std::vector<float>>& embeddings) {
    const auto leaves = std::span(embeddings).first(kLeaves);
    double hits = 0;
    for (size_t text = kLeaves + kTaught; text < embeddings.size(); ++text) {
      const auto nearest = std::ranges::max_element(
          leaves, {}, [&](const auto& leaf) { return CosineOf(leaf, embeddings[text]); });
      hits += static_cast<size_t>(nearest - leaves.begin()) == text % kLeaves ? 1 : 0;
    }
    return hits / static_cast<double>(embeddings.size() - kLeaves - kTaught);
  }

  TempFolder folder;
  EncodingTask task =
      RandomEncodingTask(WriteRandomEncoder(folder / ""), kLeaves, 300, kTaught, 20);
};

TEST_F(SmallEncoder, GivesATextOneEmbeddingWhateverElseIsInItsBatch) {
  task.lesson = {};
  const EncodingResult together = Encode(task);
  EXPECT_TRUE(together.tuned.empty());
  for (const int text : {0, 7, 100, 305}) {
    task.plain = {text};
    EXPECT_NEAR(CosineOf(Encode(task).plain.at(0), together.plain[text]), 1, 2e-4);
  }
  EXPECT_LT(CosineOf(together.plain[6], together.plain[7]), 0.9);
}

TEST_F(SmallEncoder, TuningFindsTheLeavesOfOtherExercisesAndItsAdapterCanBeUsedAgain) {
  const EncodingResult first = Encode(task);
  EXPECT_LT(HitRate(first.plain), 0.4);
  EXPECT_GT(HitRate(first.tuned), 0.8);
  EXPECT_EQ(Encode(task).adapter, first.adapter);
  task.lesson = {};
  task.adapter = first.adapter;
  EXPECT_EQ(Encode(task).tuned, first.tuned);
}

TEST_F(SmallEncoder, IsRefusedIfItsFileHasChanged) {
  WriteRandomEncoder(folder / "", /*seed=*/1);
  EXPECT_THAT([&] { Encode(task); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("has changed")));
}

TEST_F(SmallEncoder, CudaAgreesWithTheCpu) {
  if (!WhyNoGpu().empty()) GTEST_SKIP() << WhyNoGpu();
  const EncodingResult on_gpu = Encode(task, Device::kCuda);
  for (size_t text = 0; const std::vector<float>& on_cpu : Encode(task).plain) {
    EXPECT_GT(CosineOf(on_cpu, on_gpu.plain[text++]), 0.999);
  }
  EXPECT_GT(HitRate(on_gpu.tuned), 0.8);
}

// The texts say nothing, and the tuning has only learnt its own labels by heart.
TEST(TunedEncodings, OfTaughtExercisesNeverRaiseTheClaimsOrVouchForTheirLabels) {
  constexpr int kLeafCount = 8;
  std::mt19937 random(1);
  const auto noise = [&] {
    std::vector<float> embedding(32);
    std::ranges::generate(embedding, [&] { return std::normal_distribution<float>()(random); });
    return embedding;
  };
  TrainingOptions options;
  std::vector<Concept> concepts;
  for (int leaf = 0; leaf < kLeafCount; ++leaf) {
    concepts.push_back({std::to_string(leaf), "", "topic"});
    options.encodings.leaves[std::to_string(leaf)] = {noise(), noise()};
  }
  DataSet data{.tree = ConceptTree(concepts)};
  for (int exercise = 0; exercise < 400; ++exercise) {
    const std::string id = std::to_string(1000 + exercise);
    const int leaf = exercise % kLeafCount;
    const bool is_taught = exercise < 240;
    data.catalogue.exercises[id].text = "a question";
    if (exercise < 300) data.unanswered_labels[id].given = {leaf};
    options.encodings.exercises[id] = {
        noise(), is_taught ? options.encodings.leaves[data.tree.LeafId(leaf)].tuned : noise(),
        is_taught};
  }
  const Model model = Train(data, options, [](std::string_view, double) {});
  EXPECT_LE(model.record.checked_labels, 60);
  double claimed = 0;
  double given_away = 0;
  for (int exercise = 0; exercise < 100; ++exercise) {
    claimed += model.FindExercise(std::to_string(1300 + exercise)).inferred[0].weight / 100;
    const ConceptWeight guess = model.FindExercise(std::to_string(1000 + exercise)).inferred[0];
    given_away += guess.dimension == exercise % kLeafCount ? 0.01 : 0;
  }
  EXPECT_LT(claimed, 0.3);
  EXPECT_LT(given_away, 0.3);
}

}  // namespace
}  // namespace cogd
