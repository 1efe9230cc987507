#include "model/format/model_bytes.h"

#include <cmath>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "model/format/byte_stream.h"
#include "model/parameters/dynamics.h"
#include "model/student/predictions.h"
#include "tests/model/random_model.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Model CorrectedModel(int inputs = Corrector::kInputCount) {
  Model model = LearningModel();
  model.exercises[2].curve.carry_over = 0.5;
  const auto dynamics = std::make_shared<Dynamics>(*model.dynamics);
  dynamics->corrector = {Corrector::Inputs::Random(),
                         Corrector::Inputs::Random(),
                         {{{Eigen::MatrixXf::Random(3, inputs), Eigen::VectorXf::Random(3)},
                           {Eigen::MatrixXf::Random(1, 3), Eigen::VectorXf::Random(1)}}}};
  model.dynamics = dynamics;
  return model;
}

class ModelBytes : public ::testing::Test {
 protected:
  std::mt19937 random_{1};
  Model model_ = RandomModel(random_);
};

TEST_F(ModelBytes, HoldTheWholeModel) {
  model_.exercises[2].has_content = true;
  model_.record = {{0.7}, {}, 12.5, 0.1, 0.75, 0.2, {900, 30, 7}, {{"dcd", "it diverged"}}};
  model_.record.prerequisites[{"k1", "k0"}] = {PrerequisiteEvidence::Verdict::kReversed, 40, 0.8,
                                               0.5, 0.2};
  const Model copy = DecodeModel(EncodeModel(model_));
  EXPECT_EQ(copy.tree.concepts(), model_.tree.concepts());
  EXPECT_EQ(copy.population.loadings, model_.population.loadings);
  EXPECT_EQ(copy.population.parts, model_.population.parts);
  EXPECT_EQ(copy.typical.discrimination, model_.typical.discrimination);
  EXPECT_EQ(copy.typical.difficulty, model_.typical.difficulty);
  EXPECT_EQ(copy.typical.difficulty_variance, model_.typical.difficulty_variance);
  EXPECT_EQ(copy.exercise_ids.ids(), model_.exercise_ids.ids());
  EXPECT_EQ(copy.exercises, model_.exercises);
  EXPECT_EQ(copy.unknown_exercise, model_.unknown_exercise);
  EXPECT_EQ(copy.neighbours, model_.neighbours);
  EXPECT_EQ(copy.record, model_.record);
  EXPECT_TRUE(copy.pools_repeats);
}

TEST_F(ModelBytes, OfVersionOneOpenWhole) {
  const std::string saved = ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-1.bin");
  const Model model = DecodeModel(saved);
  EXPECT_EQ(model.tree.leaf_count(), 4);
  EXPECT_EQ(model.dynamics, nullptr);
  // Later versions have the same fields between the header and the checksum, and then their own.
  const std::string again = EncodeModel(model);
  EXPECT_GT(again.size(), saved.size());
  EXPECT_TRUE(again.substr(12, saved.size() - 20) == saved.substr(12, saved.size() - 20));
}

TEST_F(ModelBytes, HoldTheDynamics) {
  const Model model = CorrectedModel();
  const Model copy = DecodeModel(EncodeModel(model));
  EXPECT_TRUE(*copy.dynamics == *model.dynamics);
  EXPECT_EQ(copy.exercises, model.exercises);
}

TEST_F(ModelBytes, OfVersionTwoOpenWhole) {
  const std::string saved = ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-2.bin");
  const Model model = DecodeModel(saved);
  EXPECT_TRUE(EncodeModel(model).substr(12, saved.size() - 20) ==
              saved.substr(12, saved.size() - 20));
  ASSERT_NE(model.dynamics, nullptr);
  EXPECT_FALSE(model.dynamics.corrector.networks.empty());
  // A change in what the corrector's inputs mean would change these.
  const std::vector<std::string>& ids = model.exercise_ids.ids();
  const std::vector<Response> answers = {{ids[0], 0, 1, ResponseTime::Given(0)},
                                         {ids[0], 1, 1, ResponseTime::Given(20'000'000)},
                                         {ids[5], 1, 1, ResponseTime::Given(90'000'000'000)}};
  EXPECT_THAT(PredictForward(model, Observe(model, answers, AttemptPolicy::kAll)),
              ::testing::Pointwise(::testing::DoubleNear(1e-4), {0.59966, 0.77556, 0.35069}));
}

TEST_F(ModelBytes, OfVersionThreeOpenWhole) {
  const std::string saved = ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-3.bin");
  const Model model = DecodeModel(saved);
  EXPECT_TRUE(EncodeModel(model).substr(12, saved.size() - 20) ==
              saved.substr(12, saved.size() - 20));
  EXPECT_EQ(model.population.parts.size(), model.tree.node_count() + 1);
  EXPECT_GT(model.record.cold_start.answers, 0);
}

TEST_F(ModelBytes, OfVersionFourOpenWhole) {
  const std::string saved = ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-4.bin");
  const Model model = DecodeModel(saved);
  EXPECT_TRUE(EncodeModel(model).substr(12, saved.size() - 20) ==
              saved.substr(12, saved.size() - 20));
  EXPECT_FALSE(DecodeModel(EncodeModel(model)).pools_repeats);
  ASSERT_EQ(model.record.prerequisites.size(), 2);
  EXPECT_GT(model.record.prerequisites.begin()->second.students, 0);
}

TEST_F(ModelBytes, NetworkWhoseLayersDoNotFitIsRefused) {
  EXPECT_THAT([] { DecodeModel(EncodeModel(CorrectedModel(7))); },
              ThrowsMessage<std::runtime_error>(HasSubstr("layer does not fit")));
}

TEST_F(ModelBytes, AnyFlippedBitOrLostTailIsRefused) {
  const std::string bytes = EncodeModel(model_);
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string damaged = bytes;
    damaged[place] = static_cast<char>(damaged[place] ^ (1 << random_() % 8));
    EXPECT_THROW(DecodeModel(damaged), std::runtime_error) << place;
    EXPECT_THROW(DecodeModel(bytes.substr(0, place)), std::runtime_error) << place;
  }
}

TEST_F(ModelBytes, LaterVersionIsRefusedByName) {
  const std::string later = ByteWriter({.magic = "COGDMODL", .version = 6}).Finish();
  EXPECT_THAT([&] { DecodeModel(later); },
              ThrowsMessage<std::runtime_error>(HasSubstr("version 6")));
}

TEST(ByteReader, TellsWhichEarlierVersionItReads) {
  const auto version_of = [](uint32_t version) {
    const std::string bytes = ByteWriter({.magic = "TEST", .version = version}).Finish();
    return ByteReader(bytes, {.magic = "TEST", .version = 3}).version();
  };
  EXPECT_EQ(version_of(1), 1);
  EXPECT_EQ(version_of(3), 3);
  EXPECT_THAT([&] { version_of(0); }, ThrowsMessage<std::runtime_error>(HasSubstr("version 0")));
}

TEST_F(ModelBytes, ParameterThatIsNotFiniteIsRefused) {
  model_.exercises[3].curve.difficulty = NAN;
  EXPECT_THAT([&] { DecodeModel(EncodeModel(model_)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("not finite")));
}

}  // namespace
}  // namespace cogd
