#include "model/format/model_bytes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <ranges>
#include <utility>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/format/lists.h"
#include "model/format/model_generated.h"
#include "model/format/upgrade.h"

namespace cogd {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

constexpr std::string_view kModelMagic = "COGDMODL";
constexpr uint32_t kModelVersion = 5;

using Builder = flatbuffers::FlatBufferBuilder;

template <typename Items, typename Convert = std::identity>
auto Stored(Builder& out, const Items& items, const Convert& convert = {}) {
  const auto converted = Converted(items, convert);
  if constexpr (std::is_class_v<std::ranges::range_value_t<decltype(converted)>> &&
                !requires { converted[0].IsNull(); }) {
    return out.CreateVectorOfStructs(converted);
  } else {
    return out.CreateVector(converted);
  }
}

// Into a list of fixed length, whose further items stay as they are.
template <typename Items, typename Fixed>
void Fill(const Items& items, Fixed& fixed) {
  Require(std::cmp_less_equal(items.size(), fixed.size()), "a list is too long");
  std::ranges::copy(items, fixed.begin());
}

auto StoreExercise(Builder& out, const std::string& id, const Exercise& exercise) {
  const auto weight = [](ConceptWeight each) {
    return stored::Weight(each.dimension, each.weight);
  };
  const ResponseCurve& curve = exercise.curve;
  const ExerciseStatistics& statistics = exercise.statistics;
  return stored::CreateExercise(
      out, out.CreateString(id), Stored(out, curve.relevance, weight), curve.discrimination,
      curve.difficulty, curve.difficulty_variance, Stored(out, curve.style), curve.carry_over,
      curve.guess, curve.family ? out.CreateSharedString(std::string(curve.family.name)) : 0,
      curve.family ? Stored(out, curve.family.parameters) : 0, Stored(out, exercise.labels.given),
      Stored(out, exercise.labels.ruled_out), Stored(out, exercise.inferred, weight),
      exercise.response_count, exercise.has_content, statistics.mean_score, statistics.slope,
      statistics.slope_error, statistics.drift, statistics.drift_error, statistics.drift_micros,
      statistics.duplicate_of, statistics.similarity);
}

Exercise LoadExercise(const stored::Exercise* in) {
  const auto weight = [](const auto* each) {
    return ConceptWeight{each->dimension(), each->weight()};
  };
  Exercise exercise{{ItemsOf(in->relevance(), weight),
                     in->discrimination(),
                     in->difficulty(),
                     in->difficulty_variance(),
                     {},
                     in->carry_over(),
                     in->guess()},
                    {ItemsOf(in->given()), ItemsOf(in->ruled_out())},
                    ItemsOf(in->inferred(), weight),
                    in->response_count(),
                    in->has_content(),
                    {in->mean_score(), in->slope(), in->slope_error(), in->drift(),
                     in->drift_error(), in->drift_micros(), in->duplicate_of(), in->similarity()}};
  Fill(ItemsOf(in->style()), exercise.curve.style);
  if (in->family() != nullptr) {
    exercise.curve.family =
        Family::Named(in->family()->string_view(), ItemsOf(in->family_parameters()));
  }
  return exercise;
}

auto StoreRecord(Builder& out, const TrainingRecord& record) {
  const auto bin = [](CalibrationBin each) {
    return stored::CalibrationBin(each.answers, each.predicted, each.observed);
  };
  const auto left_out = [&](const LeftOutStage& each) {
    return stored::CreateLeftOutStage(out, out.CreateString(each.stage),
                                      out.CreateString(each.cause));
  };
  const auto prerequisite = [&](const auto& each) {
    const auto& [ids, evidence] = each;
    return stored::CreatePrerequisite(
        out, out.CreateString(ids.concept_id), out.CreateString(ids.prerequisite_id),
        static_cast<uint8_t>(evidence.verdict), evidence.students, evidence.concept_score,
        evidence.prerequisite_score, evidence.correlation);
  };
  return stored::CreateRecord(
      out, Stored(out, record.losses), Stored(out, record.bins, bin), record.checked_labels,
      record.doubt, record.style_scale, record.style_variance, record.cold_start.answers,
      record.cold_start.exercises, record.cold_start.digest, Stored(out, record.left_out, left_out),
      Stored(out, record.prerequisites, prerequisite));
}

TrainingRecord LoadRecord(const stored::Record& in) {
  const auto bin = [](const auto* each) {
    return CalibrationBin{each->answers(), each->predicted(), each->observed()};
  };
  const auto left_out = [](const auto* each) {
    return LeftOutStage{each->stage()->str(), each->cause()->str()};
  };
  TrainingRecord record{ItemsOf(in.losses()),
                        {},
                        in.checked_labels(),
                        in.doubt(),
                        in.style_scale(),
                        in.style_variance(),
                        {in.cold_answers(), in.cold_exercises(), in.cold_digest()},
                        ItemsOf(in.left_out(), left_out)};
  Fill(ItemsOf(in.bins(), bin), record.bins);
  for (const stored::Prerequisite* each : ItemsOf(in.prerequisites())) {
    record.prerequisites[{each->concept_id()->str(), each->prerequisite_id()->str()}] = {
        static_cast<PrerequisiteEvidence::Verdict>(each->verdict()), each->students(),
        each->concept_score(), each->prerequisite_score(), each->correlation()};
  }
  return record;
}

auto StoreDynamics(Builder& out, const Dynamics& dynamics) {
  const auto rate = [&](const RateField<double>& field) {
    return stored::CreateRate(out, out.CreateString(field.name), dynamics.rates.*field.member);
  };
  const auto own = [](ConceptDynamics each) {
    return stored::ConceptDynamics(each.learning, each.forgetting);
  };
  const auto layer = [&](const Corrector::Layer& each) {
    return stored::CreateLayer(out, Stored(out, each.weights.reshaped()), Stored(out, each.biases));
  };
  const auto network = [&](const Corrector::Network& each) {
    return stored::CreateNetwork(out, Stored(out, each, layer));
  };
  const Corrector& corrector = dynamics.corrector;
  return stored::CreateDynamics(out, Stored(out, kRateFields<>, rate), dynamics.typical_pause,
                                Stored(out, dynamics.concepts, own), Stored(out, corrector.lowest),
                                Stored(out, corrector.highest),
                                Stored(out, corrector.networks, network));
}

Dynamics LoadDynamics(const stored::Dynamics& in) {
  const auto own = [](const auto* each) {
    return ConceptDynamics{each->learning(), each->forgetting()};
  };
  Dynamics dynamics{.typical_pause = in.typical_pause(), .concepts = ItemsOf(in.concepts(), own)};
  for (const stored::Rate* rate : ItemsOf(in.rates())) {
    const auto* field =
        std::ranges::find(kRateFields<>, rate->name()->string_view(), &RateField<double>::name);
    Require(field != kRateFields<>.end(), "a rate is unknown; upgrade cogd");
    dynamics.rates.*field->member = rate->value();
  }
  Fill(ItemsOf(in.lowest()), dynamics.corrector.lowest);
  Fill(ItemsOf(in.highest()), dynamics.corrector.highest);
  for (const stored::Network* network : ItemsOf(in.networks())) {
    dynamics.corrector.networks.emplace_back();
    for (const stored::Layer* layer : *network->layers()) {
      AddLayer(dynamics.corrector.networks.back(), ItemsOf(layer->weights()),
               ItemsOf(layer->biases()));
    }
  }
  return dynamics;
}

Model LoadModel(std::string_view fields) {
  const std::vector<uint8_t> aligned(fields.begin(), fields.end());
  flatbuffers::Verifier verifier(aligned.data(), aligned.size(),
                                 {.max_tables = static_cast<uint32_t>(aligned.size())});
  Require(stored::VerifyModelBuffer(verifier), "they are malformed");
  const stored::Model& in = *stored::GetModel(aligned.data());
  const auto node = [](const auto* each) {
    return Concept{each->id()->str(), each->parent_id()->str(), each->name()->str()};
  };
  const auto neighbour = [](const auto* each) { return Entry{each->exercise(), each->weight()}; };
  const auto vector = [](const auto* list) -> Eigen::VectorXd {
    const std::vector<double> values = ItemsOf(list);
    return Eigen::VectorXd::Map(values.data(), std::ssize(values));
  };
  Model model{.tree = ConceptTree(ItemsOf(in.concepts(), node)),
              .typical = {vector(in.typical_discrimination()), vector(in.typical_difficulty()),
                          in.typical_difficulty_variance()},
              .reference = {vector(in.reference_discrimination()),
                            vector(in.reference_difficulty()), vector(in.reference_answers())},
              .exercises = ItemsOf(in.exercises(), LoadExercise),
              .unknown_exercise = LoadExercise(in.unknown_exercise()),
              .neighbours = {ItemsOf(in.neighbour_starts()), ItemsOf(in.neighbours(), neighbour)},
              .record = LoadRecord(*in.record()),
              .dynamics = LoadDynamics(*in.dynamics()),
              .pools_repeats = in.pools_repeats()};
  for (const stored::Exercise* each : ItemsOf(in.exercises()))
    model.exercise_ids.Add(each->id()->string_view());
  Population& population = model.population = Population::Prior(model.tree);
  const Eigen::VectorXd loadings = vector(in.loadings());
  const Eigen::VectorXd variances = vector(in.variances());
  Require(loadings.size() == kFactorCount * std::ssize(population.loadings) &&
              variances.size() == std::ssize(population.parts),
          "the population does not fit the tree");
  for (Eigen::Index part = 0; part < variances.size(); ++part) {
    population.parts[part].variance = variances(part);
    if (part < population.dimension_count())
      population.loadings[part] = loadings.segment<kFactorCount>(kFactorCount * part);
  }
  return model;
}

void CheckExercise(const Exercise& exercise, const Model& model) {
  const auto are_below = [](const auto& items, int end, auto number_of) {
    return std::ranges::all_of(
        items, [&](int number) { return number >= 0 && number < end; }, number_of);
  };
  const int leaves = model.tree.leaf_count();
  Require(are_below(exercise.labels.given, leaves, std::identity()) &&
              are_below(exercise.labels.ruled_out, leaves, std::identity()),
          "a label is outside the tree");
  Require(!exercise.curve.relevance.empty() &&
              are_below(exercise.curve.relevance, leaves + 1, &ConceptWeight::dimension) &&
              are_below(exercise.inferred, leaves, &ConceptWeight::dimension),
          "a weight is outside the tree");
  Require(exercise.curve.guess >= 0 && exercise.curve.guess < 1, "a guess is out of range");
  Require(exercise.statistics.duplicate_of < model.exercise_ids.size(),
          "a duplicate is no exercise");
}

// Whatever the format, all that serving relies on.
void CheckModel(const Model& model) {
  const int size = model.population.dimension_count();
  const Dynamics& dynamics = model.dynamics;
  Require(model.typical.discrimination.size() == size && model.typical.difficulty.size() == size &&
              (dynamics.concepts.empty() || std::ssize(dynamics.concepts) == size),
          "a list does not fit the tree");
  const auto& [slopes, difficulties, answers] = model.reference;
  Require((answers.size() == 0 || answers.size() == size) && slopes.size() == answers.size() &&
              difficulties.size() == answers.size(),
          "the scale does not fit the tree");
  Require(model.exercise_ids.size() == std::ssize(model.exercises), "an id is repeated");
  Require(model.IsFinite() && std::isfinite(model.record.checked_labels),
          "a parameter is not finite");
  CheckExercise(model.unknown_exercise, model);
  Require(!model.unknown_exercise.curve.family, "the unknown exercise has a family");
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
  for (const Corrector::Network& network : dynamics.corrector.networks) {
    Require(!network.empty() && network.back().biases.size() == 1,
            "a network does not end in one output");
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
  Builder out;
  const auto node = [&](const Concept& each) {
    return stored::CreateConcept(out, out.CreateString(each.id), out.CreateString(each.parent_id),
                                 out.CreateString(each.name));
  };
  const auto exercise = [&](int number) {
    return StoreExercise(out, model.exercise_ids.ids()[number], model.exercises[number]);
  };
  const auto neighbour = [](Entry each) { return stored::Neighbour(each.column, each.value); };
  std::vector<double> loadings;
  for (const FactorVector& own : model.population.loadings)
    loadings.insert(loadings.end(), own.begin(), own.end());
  out.Finish(stored::CreateModel(
      out, Stored(out, model.tree.concepts(), node), Stored(out, loadings),
      Stored(out, model.population.parts, std::mem_fn(&Population::Part::variance)),
      Stored(out, model.typical.discrimination), Stored(out, model.typical.difficulty),
      model.typical.difficulty_variance, StoreExercise(out, "", model.unknown_exercise),
      Stored(out, std::views::iota(0, model.exercise_ids.size()), exercise),
      Stored(out, model.neighbours.starts), Stored(out, model.neighbours.entries, neighbour),
      StoreRecord(out, model.record), StoreDynamics(out, model.dynamics), model.pools_repeats,
      Stored(out, model.reference.discrimination), Stored(out, model.reference.difficulty),
      Stored(out, model.reference.answers)));
  std::string bytes = std::string(kModelMagic) + BytesOf(kModelVersion);
  bytes.append(reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize());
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
  CheckModel(model);
  model.CountExercises();
  return model;
} catch (const std::exception& error) {
  throw std::runtime_error(std::string("cannot read the model bytes: ") + error.what());
}

}  // namespace cogd
