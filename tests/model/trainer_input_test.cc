#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "model/evaluation/simulation.h"
#include "model/format/model_bytes.h"
#include "tests/model/random_model.h"
#include "tests/model/through_trainer_input.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string InputBytesOf(const DataSet& data, const Queries& queries = {}) {
  std::ostringstream bytes;
  WriteTrainerInput(bytes, data, queries);
  return std::move(bytes).str();
}

TrainerInput ReadInputBytes(const std::string& bytes) {
  std::istringstream in(bytes);
  return ReadTrainerInput(in);
}

DataSet TinyDataSet() {
  DataSetBuilder builder;
  builder.Add("ann", {"x", 1, 2, ResponseTime::Given(-5)});
  builder.Add("ann", {"y", 0});
  return std::move(builder).Build(ConceptTree({{"a"}, {"b"}}), {{"x", {{1}, {0}}}, {"z", {{0}}}});
}

TEST(TrainerInput, ArrivesWholeOverSeveralPartsButWithoutStudentIds) {
  DataSet data = Simulate({.students = 3000}).ToDataSet();
  data.unanswered_labels["new"] = {{1}, {0}};
  for (int number = 0; number < 300; ++number) {
    data.catalogue.exercises[std::to_string(number)] = {
        "text",
        "url",
        true,
        4,
        number % 2 == 0 ? std::optional(0.0) : std::nullopt,
        std::vector(2000, static_cast<float>(number))};
  }
  data.catalogue.concepts["a"] = {"about a", std::vector(2000, 0.5F)};
  data.catalogue.prerequisites = {{"a", "b"}};
  std::mt19937 random(1);
  const std::string start = EncodeModel(RandomModel(random));
  const TrainingChoices choices = {"cpu", -7, "irt", "no-dcd"};
  std::stringstream bytes;
  WriteTrainerInput(bytes, data, {.pairs = {{3000, 3}, {0, 0}}}, choices, start);
  EXPECT_GT(bytes.view().size(), 4 << 20);
  EXPECT_EQ(bytes.view().find("student-"), std::string::npos);

  const TrainerInput input = ReadTrainerInput(bytes);
  EXPECT_EQ(input.choices, choices);
  EXPECT_THAT(input.queries.pairs, ElementsAre(Query{3000, 3}, Query{0, 0}));
  EXPECT_EQ(input.data.responses, data.responses);
  EXPECT_EQ(input.data.scores, data.scores);
  EXPECT_EQ(input.data.labels, data.labels);
  EXPECT_EQ(input.data.unanswered_labels, data.unanswered_labels);
  EXPECT_EQ(input.data.exercises.ids(), data.exercises.ids());
  EXPECT_EQ(input.data.tree.concepts(), data.tree.concepts());
  EXPECT_EQ(input.data.catalogue, data.catalogue);
  EXPECT_EQ(input.start ? EncodeModel(*input.start) : "", start);
}

TEST(TrainerInput, IsRefusedWhereverItIsCutShort) {
  const DataSet data = TinyDataSet();
  const std::string bytes = InputBytesOf(data);
  EXPECT_EQ(ReadInputBytes(bytes).data.responses, data.responses);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { ReadInputBytes(bytes.substr(0, size)); },
                ThrowsMessage<std::runtime_error>(HasSubstr("end early")));
  }
}

TEST(TrainerInput, OtherBytesAndNumbersOutOfRangeAreRefused) {
  const auto expect_refusal = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { ReadInputBytes(bytes); },
                ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  expect_refusal(EncodeEstimates({.predictions = {0.5}}), "the wrong type");
  DataSet data = TinyDataSet();
  expect_refusal(InputBytesOf(data, {.pairs = {{2, 0}}}), "a query is outside");
  expect_refusal(InputBytesOf(data, {.new_exercises = {{{2}}}}), "a label is outside");
  expect_refusal(InputBytesOf(data, {.new_students = {{{3, 1}}}}), "the scores are malformed");
  data.responses[0][0].score = 3;
  expect_refusal(InputBytesOf(data), "the scores are malformed");
}

TEST(TrainerEstimates, ComeBackWholeAndMustFitTheDataSet) {
  const DataSet data = TinyDataSet();
  Estimates estimates{.predictions = std::vector(300'000, 0.25F),
                      .proficiency = ConceptScores{{0.125F, 0.75F}},
                      .inferred = {{}, {{1, 0.7}, {0, 0.3}}}};
  estimates.predictions.back() = 1;
  const Estimates copy = DecodeEstimates(EncodeEstimates(estimates), data);
  EXPECT_EQ(copy.predictions, estimates.predictions);
  EXPECT_EQ(copy.proficiency, estimates.proficiency);
  EXPECT_THAT(copy.inferred, ElementsAre(ElementsAre(), ElementsAre(::testing::FieldsAre(1, 0.7),
                                                                    ::testing::FieldsAre(0, 0.3))));
  estimates.inferred.pop_back();
  EXPECT_THAT([&] { DecodeEstimates(EncodeEstimates(estimates), data); },
              ThrowsMessage<std::runtime_error>(HasSubstr("do not fit")));
}

}  // namespace
}  // namespace cogd
