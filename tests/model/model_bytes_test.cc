#include "model/format/model_bytes.h"

#include <cmath>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include <gmock/gmock.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/format/factor_analysis.h"
#include "model/student/predictions.h"
#include "tests/model/random_model.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Model CorrectedModel() {
  Model model = LearningModel();
  model.exercises[2].curve.carry_over = 0.5;
  model.exercises[2].curve.embedding = {0.25, -1};
  const auto layer = [](int outputs, int inputs) {
    return Corrector::Layer{Eigen::MatrixXf::Random(outputs, inputs),
                            Eigen::VectorXf::Random(outputs)};
  };
  constexpr int kInputs = Corrector::kInputCount + 2 * 2 + 5;
  const std::vector<Eigen::VectorXf> concepts(model.population.dimension_count(),
                                              Eigen::VectorXf::Random(2));
  model.dynamics.corrector = {Corrector::Inputs::Random(),
                              Corrector::Inputs::Random(),
                              Corrector::Inputs::Random(),
                              Corrector::Inputs::Random(),
                              {{{layer(3, kInputs), layer(1, 3)}, layer(4 * 5, kInputs), concepts}},
                              0.5};
  return model;
}

constexpr size_t kModelHeaderSize = 12;

std::string FieldsOf(const Model& model) {
  const std::string bytes = EncodeModel(model);
  return bytes.substr(kModelHeaderSize, bytes.size() - kModelHeaderSize - sizeof(uint64_t));
}

// With a header and a checksum that are right.
Model DecodeFields(const std::string& fields) {
  std::string bytes = EncodeModel({}).substr(0, kModelHeaderSize) + fields;
  const uint64_t checksum = XXH3_64bits(bytes.data(), bytes.size());
  return DecodeModel(bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum));
}

class ModelBytes : public ::testing::Test {
 protected:
  std::mt19937 random_{1};
  Model model_ = RandomModel(random_);
};

TEST_F(ModelBytes, HoldTheWholeModel) {
  model_.exercises[2].has_content = true;
  model_.exercises[3].curve.family = Family::Named("partial_credit", {0.5, 2});
  model_.exercises[4].curve.guess = 0.25;
  model_.exercises[5].statistics = {0.1, 0.2, 0.3, 0.4, 0.5, 6, 7, 0.8};
  model_.record = {{0.7}, {}, 12.5, 0.1, 0.75, 0.2, {900, 30, 7}, {{"dcd", "it diverged"}}};
  model_.record.prerequisites[{"k1", "k0"}] = {PrerequisiteEvidence::Verdict::kReversed, 40, 0.8,
                                               0.5, 0.2};
  const int size = model_.population.dimension_count();
  model_.reference = {Eigen::VectorXd::Random(size), Eigen::VectorXd::Random(size),
                      Eigen::VectorXd::Random(size).cwiseAbs()};
  model_.CountExercises();
  const Model copy = DecodeModel(EncodeModel(model_));
  EXPECT_EQ(copy.reference.discrimination, model_.reference.discrimination);
  EXPECT_EQ(copy.reference.difficulty, model_.reference.difficulty);
  EXPECT_EQ(copy.reference.answers, model_.reference.answers);
  EXPECT_EQ(copy.exercise_counts, model_.exercise_counts);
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
  const Model model = DecodeModel(EncodeModel(DecodeModel(saved)));
  EXPECT_EQ(model.tree.leaf_count(), 4);
  EXPECT_TRUE(model.dynamics.IsStill());
  EXPECT_FALSE(model.pools_repeats);
  // Σ has 25 entries, and follows the tree.
  const std::string count("\x19\0\0\0\0\0\0\0", 8);
  Eigen::Matrix<double, 5, 5> covariance;
  saved.copy(reinterpret_cast<char*>(covariance.data()), sizeof covariance,
             saved.find(count) + count.size());
  EXPECT_TRUE(CovarianceOf(model.population).isApprox(covariance, 0.01));
}

TEST(Factorising, FindsFactorsAndMoreChaptersThanThereAreFactors) {
  std::vector<Concept> concepts;
  for (int chapter = 0; chapter < 15; ++chapter) {
    const std::string id = concepts.emplace_back(std::to_string(chapter)).id;
    for (const char* leaf : {"a", "b", "c", "d"}) concepts.push_back({id + leaf, id});
  }
  const ConceptTree tree(concepts);
  Population population = Population::Prior(tree);
  std::mt19937 random(1);
  for (FactorVector& loadings : population.loadings) {
    for (double& loading : loadings.tail<5>()) loading = std::normal_distribution<>(0, 0.3)(random);
  }
  const Eigen::MatrixXd covariance = CovarianceOf(population);
  EXPECT_LT((CovarianceOf(Factorise(tree, covariance)) - covariance).cwiseAbs().maxCoeff(), 0.02);
}

TEST_F(ModelBytes, HoldTheDynamics) {
  const Model model = CorrectedModel();
  const Model copy = DecodeModel(EncodeModel(model));
  EXPECT_TRUE(copy.dynamics == model.dynamics);
  EXPECT_EQ(copy.exercises, model.exercises);
}

TEST_F(ModelBytes, OfVersionFourOpenWhole) {
  const Model model = DecodeModel(
      EncodeModel(DecodeModel(ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-4.bin"))));
  EXPECT_FALSE(model.pools_repeats);
  ASSERT_EQ(model.record.prerequisites.size(), 2);
  EXPECT_GT(model.record.prerequisites.begin()->second.students, 0);
}

// The numbers are those that release 0.2.0 gave. A change in what the corrector's inputs mean would
// change the predictions.
TEST_F(ModelBytes, OfVersionFourWithDynamicsGiveTheirResults) {
  const Model model = DecodeModel(
      EncodeModel(DecodeModel(ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-4-practice.bin"))));
  EXPECT_FALSE(model.dynamics.corrector.networks.empty());
  const std::vector<Response> answers = {
      {"exercise-01", 0, 1, ResponseTime::Given(0)},
      {"exercise-01", 1, 1, ResponseTime::Given(20'000'000)},
      {"exercise-06", 1, 1, ResponseTime::Given(90'000'000'000)}};
  const Student student(model, answers);
  EXPECT_NEAR(student.ExpectedScore("exercise-01"), 0.53346, 1e-5);
  EXPECT_NEAR(student.ExpectedScore("exercise-12"), 0.407936, 1e-5);
  const std::vector<Proficiency> diagnosis = student.Diagnose();
  EXPECT_NEAR(diagnosis[0].expected, 0.569812, 1e-5);
  EXPECT_NEAR(diagnosis[2].lower, 0.357116, 1e-5);
  EXPECT_NEAR(diagnosis[5].expected, 0.359951, 1e-5);
}

// The numbers are those that release 0.3.0 gave.
TEST_F(ModelBytes, OfVersionFiveWithDynamicsGiveTheirResults) {
  const Model model = DecodeModel(ReadFile(COGD_SOURCE_DIR "/tests/fixtures/model-5-practice.bin"));
  EXPECT_FALSE(model.dynamics.corrector.networks.empty());
  const std::vector<Response> answers = {
      {"exercise-01", 0, 1, ResponseTime::Given(0)},
      {"exercise-01", 1, 1, ResponseTime::Given(20'000'000)},
      {"exercise-06", 1, 1, ResponseTime::Given(90'000'000'000)}};
  const Student student(model, answers);
  EXPECT_NEAR(student.ExpectedScore("exercise-01"), 0.744677, 1e-5);
  EXPECT_NEAR(student.ExpectedScore("exercise-12"), 0.277127, 1e-5);
  const std::vector<Proficiency> diagnosis = student.Diagnose();
  EXPECT_NEAR(diagnosis[0].expected, 0.491673, 1e-5);
  EXPECT_NEAR(diagnosis[2].lower, 0.266224, 1e-5);
}

TEST_F(ModelBytes, UnknownFamilyIsRefusedByName) {
  model_.exercises[0].curve.family = {"nominal", {1}};
  EXPECT_THAT([&] { DecodeModel(EncodeModel(model_)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("nominal")));
}

TEST_F(ModelBytes, NetworkWhosePartsDoNotFitIsRefused) {
  const auto expect_refusal = [](const std::string& cause, const auto& damage) {
    Model model = CorrectedModel();
    damage(model, model.dynamics.corrector.networks[0]);
    EXPECT_THAT([&] { DecodeModel(EncodeModel(model)); },
                ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  using Network = Corrector::Network;
  expect_refusal("layer does not fit",
                 [](Model&, Network& it) { it.layers.erase(it.layers.begin()); });
  expect_refusal("a layer has no outputs", [](Model&, Network& it) {
    it.layers = {{}, {Eigen::MatrixXf(), Eigen::VectorXf::Zero(1)}};
  });
  expect_refusal("layer does not fit", [](Model&, Network& it) { it.gates.biases.setZero(16); });
  expect_refusal("lacks a gate", [](Model&, Network& it) { it.gates.biases.setZero(21); });
  expect_refusal("do not fit the tree",
                 [](Model&, Network& it) { it.concept_embeddings.pop_back(); });
  expect_refusal("does not fit the networks",
                 [](Model& it, Network&) { it.exercises[0].curve.embedding = {1}; });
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

// The first byte counts the model's fields, and the last two are `pools_repeats` and the bank.
TEST_F(ModelBytes, MissingFieldKeepsItsDefaultAndUnknownOneIsSkipped) {
  model_.pools_repeats = false;
  std::string fewer = FieldsOf(model_);
  fewer.front() = static_cast<char>(fewer.front() - 2);
  fewer.resize(fewer.rfind('\xC2'));  // This byte is false.
  EXPECT_TRUE(DecodeFields(fewer).pools_repeats);
  std::string more = FieldsOf(model_) + "\xA3new";
  ++more.front();
  EXPECT_EQ(FieldsOf(DecodeFields(more)), FieldsOf(model_));
}

TEST_F(ModelBytes, PackedItemMayHaveFewerFieldsOrMore) {
  model_.unknown_exercise.statistics = {.mean_score = 0.3, .duplicate_of = 2, .similarity = 0.9};
  const std::string fields = FieldsOf(model_);
  const std::string mean(reinterpret_cast<const char*>(&model_.unknown_exercise.statistics),
                         sizeof(float));
  const auto with_width = [&](char width) {
    constexpr int kWidth = 36;
    const size_t start = fields.rfind(std::string{'\xC4', kWidth + 1, kWidth} + mean);
    std::string item = fields.substr(start + 3, kWidth);
    item.resize(width, 'x');
    item.insert(0, {'\xC4', static_cast<char>(width + 1), width});
    return DecodeFields(std::string(fields).replace(start, kWidth + 3, item))
        .unknown_exercise.statistics;
  };
  EXPECT_EQ(with_width(4), ExerciseStatistics{.mean_score = 0.3});
  EXPECT_EQ(with_width(44), model_.unknown_exercise.statistics);
}

TEST_F(ModelBytes, DamageUnderARightChecksumIsRefusedOrGivesAUsableModel) {
  const std::string fields = FieldsOf(CorrectedModel());
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = fields;
    damaged[random_() % damaged.size()] = static_cast<char>(random_());
    try {
      const Model model = DecodeFields(damaged);
      EXPECT_EQ(Student(model).Diagnose().size(), model.tree.node_count());
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), HasSubstr("cannot read the model bytes: "));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(ModelBytes, ClaimOfHugeOrEndlesslyNestedListsIsRefused) {
  for (const std::string& fields :
       {std::string("\xDD\xFF\xFF\xFF\xFF"), std::string("\xC6\xFF\xFF\xFF\xFF"),
        std::string(1000, '\x91') + '\x01'}) {
    EXPECT_THAT([&] { DecodeFields(fields); },
                ThrowsMessage<std::runtime_error>(HasSubstr("the bytes are malformed")));
  }
}

TEST_F(ModelBytes, LaterOrUnreleasedVersionIsRefusedByName) {
  std::string bytes = EncodeModel(model_);
  for (const int version : {0, 2, 3, 6}) {
    bytes[8] = static_cast<char>(version);
    EXPECT_THAT([&] { DecodeModel(bytes); },
                ThrowsMessage<std::runtime_error>(HasSubstr("version " + std::to_string(version))));
  }
}

TEST_F(ModelBytes, ParameterThatIsNotFiniteIsRefused) {
  model_.exercises[3].curve.difficulty = NAN;
  EXPECT_THAT([&] { DecodeModel(EncodeModel(model_)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("not finite")));
}

}  // namespace
}  // namespace cogd
