#include "model/format/model_bytes.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/format/packing.h"
#include "model/format/upgrade.h"

namespace cogd {
namespace {

constexpr std::string_view kModelMagic = "COGDMODL";
constexpr uint32_t kModelVersion = 5;

Model LoadModel(std::string_view fields) {
  const auto is_left_in_place = [](msgpack::type::object_type, size_t, void*) { return true; };
  return msgpack::unpack(fields.data(), fields.size(), is_left_in_place, nullptr,
                         LimitOf(fields.size()))
      ->as<Model>();
}

// Every format has a layer's weights as one column.
void ShapeLayer(Corrector::Layer& layer, Eigen::Index inputs) {
  Require(layer.weights.size() == layer.biases.size() * inputs,
          "a layer does not fit the one before it");
  layer.weights.resize(layer.biases.size(), inputs);
}

void ShapeLayers(Corrector::Network& network) {
  Eigen::Index inputs = network.input_count();
  Require(network.gates.biases.size() % 4 == 0, "a network lacks a gate");
  ShapeLayer(network.gates, inputs);
  for (Corrector::Layer& layer : network.layers) {
    Require(layer.biases.size() > 0, "a layer has no outputs");
    ShapeLayer(layer, inputs);
    inputs = layer.biases.size();
  }
  Require(inputs == 1, "a network does not end in one output");
}

void CheckEmbeddings(const Model& model) {
  Eigen::Index total = 0;
  for (const Corrector::Network& network : model.dynamics.corrector.networks) {
    const auto& shared = network.concept_embeddings;
    const auto fits = [&](const auto& each) { return each.size() == network.embedding_size(); };
    Require(shared.empty() || (std::ssize(shared) == model.population.dimension_count() &&
                               std::ranges::all_of(shared, fits)),
            "the concepts' embeddings do not fit the tree");
    total += network.embedding_size();
  }
  const auto fits = [&](const Exercise& each) {
    return each.curve.embedding.empty() || std::ssize(each.curve.embedding) == total;
  };
  Require(fits(model.unknown_exercise) && std::ranges::all_of(model.exercises, fits),
          "an exercise's embedding does not fit the networks");
}

void CheckExercise(const Exercise& exercise, const Model& model) {
  CheckLabels(exercise.labels, model.tree);
  CheckSteps(exercise.bank_entry.parameters);
  Require(!exercise.curve.relevance.empty(), "an exercise has no relevance");
  CheckWeights(exercise.curve.relevance, model.tree.leaf_count() + 1);
  CheckWeights(exercise.inferred, model.tree.leaf_count());
  Require(exercise.curve.guess >= 0 && exercise.curve.guess < 1, "a guess is out of range");
  Require(exercise.statistics.duplicate_of < model.exercise_ids.size(),
          "a duplicate is no exercise");
}

// Whatever the format, all that serving relies on.
void CheckModel(const Model& model) {
  const int size = model.population.dimension_count();
  constexpr auto kParent = &Population::Part::parent;
  Require(size == GeneralDimension(model.tree) + 1 &&
              std::ranges::equal(model.population.parts, Population::Prior(model.tree).parts, {},
                                 kParent, kParent),
          "the population does not fit the tree");
  const Dynamics& dynamics = model.dynamics;
  Require(model.typical.discrimination.size() == size && model.typical.difficulty.size() == size &&
              (dynamics.concepts.empty() || std::ssize(dynamics.concepts) == size),
          "a list does not fit the tree");
  const auto& [slopes, difficulties, answers] = model.reference;
  Require((answers.size() == 0 || answers.size() == size) && slopes.size() == answers.size() &&
              difficulties.size() == answers.size(),
          "the scale does not fit the tree");
  Require(model.exercise_ids.size() == std::ssize(model.exercises), "an id is repeated or missing");
  Require(model.IsFinite() && std::isfinite(model.record.checked_labels),
          "a parameter is not finite");
  CheckEmbeddings(model);
  CheckExercise(model.unknown_exercise, model);
  Require(!model.unknown_exercise.curve.family && !model.unknown_exercise.bank_entry.parameters,
          "the unknown exercise has a family or parameters");
  Require(model.bank.cohort.unit > 0 && model.bank.theta.value_or(LinearScale{}).unit > 0,
          "the bank's unit is not positive");
  for (const Exercise& exercise : model.exercises) CheckExercise(exercise, model);
  for (const Population::Part& part : model.population.parts)
    Require(part.variance > 0, "a variance is not positive");
  const int linked = model.neighbours.row_count();
  Require(linked <= model.exercise_ids.size() && model.neighbours.IsWellFormed(linked),
          "the links between exercises are malformed");
  for (const RateField<double>& field : kRateFields<>) {
    const double rate = dynamics.rates.*field.member;
    Require(field.may_be_negative || (field.kind == RateKind::kScale ? rate > 0 : rate >= 0),
            "a rate of change is out of range");
  }
  Require(model.record.checked_labels >= 0, "the count of checked labels is out of range");
  for (const PrerequisiteEvidence& evidence : std::views::values(model.record.prerequisites)) {
    Require(evidence.verdict <= PrerequisiteEvidence::Verdict::kReversed,
            "a prerequisite's verdict is unknown");
  }
}

template <typename Number>
std::string BytesOf(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string ChecksumOf(std::string_view bytes) {
  return BytesOf(XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace

std::string EncodeModel(const Model& model) {
  msgpack::sbuffer fields;
  msgpack::pack(fields, model);
  std::string bytes = std::string(kModelMagic) + BytesOf(kModelVersion);
  bytes.append(fields.data(), fields.size());
  return bytes += ChecksumOf(bytes);
}

Model DecodeModel(std::string_view bytes) try {
  constexpr size_t kHeaderSize = kModelMagic.size() + sizeof kModelVersion;
  Require(bytes.size() >= kHeaderSize + sizeof(uint64_t), "they end early");
  Require(bytes.starts_with(kModelMagic), "they are of another format");
  uint32_t version = 0;
  std::memcpy(&version, &bytes[kModelMagic.size()], sizeof version);
  const std::string has = "they have format version " + std::to_string(version);
  Require(version <= kModelVersion, has + ", and this program reads up to " +
                                        std::to_string(kModelVersion) + "; upgrade cogd");
  Require(version == 1 || version >= 4, has + ", which no release wrote");
  const std::string_view covered = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  Require(bytes.ends_with(ChecksumOf(covered)), "their checksum does not match");
  const std::string_view fields = covered.substr(kHeaderSize);
  Model model = version == kModelVersion ? LoadModel(fields) : UpgradeModel(version, fields);
  std::ranges::for_each(model.dynamics.corrector.networks, ShapeLayers);
  CheckModel(model);
  if (version < kModelVersion) DeriveBank(model);
  model.CountExercises();
  return model;
} catch (const std::exception&) {
  FailToRead("the model bytes");
}

}  // namespace cogd
