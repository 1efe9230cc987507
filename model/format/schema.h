#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "model/format/checks.h"
#include "model/format/trainer_bytes.h"

// The schema of a model's bytes and of the trainer's input. A struct is an array of the fields that
// are listed here. A reader skips further ones, and those that are missing keep their defaults. So
// add a field at the end, with a default that says what models without it did, and never remove or
// retype one.
namespace cogd {

inline auto Fields(Model& it) {
  return std::tie(it.tree, it.population, it.typical, it.reference, it.exercise_ids, it.exercises,
                  it.unknown_exercise, it.neighbours, it.record, it.dynamics, it.pools_repeats,
                  it.bank);
}
inline auto Fields(Concept& it) { return std::tie(it.id, it.parent_id, it.name); }
inline auto Fields(Population& it) { return std::tie(it.loadings, it.parts); }
inline auto Fields(Population::Part& it) { return std::tie(it.parent, it.variance); }
inline auto Fields(TypicalExercises& it) {
  return std::tie(it.discrimination, it.difficulty, it.difficulty_variance);
}
inline auto Fields(Reference& it) { return std::tie(it.discrimination, it.difficulty, it.answers); }
inline auto Fields(SparseRows& it) { return std::tie(it.starts, it.entries); }
inline auto Fields(Entry& it) { return std::tie(it.column, it.value); }

inline auto Fields(Exercise& it) {
  return std::tie(it.curve, it.labels, it.inferred, it.response_count, it.has_content,
                  it.statistics, it.bank_entry, it.options);
}
inline auto Fields(ResponseCurve& it) {
  return std::tie(it.relevance, it.discrimination, it.difficulty, it.difficulty_variance, it.style,
                  it.carry_over, it.guess, it.family, it.embedding, it.is_anchored);
}
inline auto Fields(ConceptWeight& it) { return std::tie(it.dimension, it.weight); }
inline auto Fields(Labels& it) {
  return std::tie(it.given, it.ruled_out, it.is_checked, it.suggested_probability);
}
inline auto Fields(ExerciseStatistics& it) {
  return std::tie(it.mean_score, it.slope, it.slope_error, it.drift, it.drift_error,
                  it.drift_micros, it.duplicate_of, it.similarity);
}

inline auto Fields(IrtParameters& it) { return std::tie(it.discrimination, it.guessing, it.steps); }
inline auto Fields(LinearScale& it) { return std::tie(it.origin, it.unit); }
inline auto Fields(BankEntry& it) {
  return std::tie(it.parameters, it.errors, it.student_count, it.rmsd, it.chance_rmsd);
}
inline auto Fields(BankSummary& it) {
  return std::tie(it.student_count, it.cohort, it.reliability, it.theta);
}
inline auto Fields(OptionStatistics& it) {
  return std::tie(it.choice, it.student_count, it.share, it.shares_by_ability, it.correlation,
                  it.is_key);
}

inline auto Fields(TrainingRecord& it) {
  return std::tie(it.losses, it.bins, it.checked_labels, it.doubt, it.style_scale,
                  it.style_variance, it.cold_start, it.left_out, it.prerequisites);
}
inline auto Fields(CalibrationBin& it) { return std::tie(it.answers, it.predicted, it.observed); }
inline auto Fields(ColdStart& it) {
  return std::tie(it.answers, it.exercises, it.digest, it.encoder);
}
inline auto Fields(LeftOutStage& it) { return std::tie(it.stage, it.cause); }
inline auto Fields(Prerequisite& it) { return std::tie(it.concept_id, it.prerequisite_id); }
inline auto Fields(PrerequisiteEvidence& it) {
  return std::tie(it.verdict, it.students, it.concept_score, it.prerequisite_score, it.correlation);
}

inline auto Fields(Dynamics& it) {
  return std::tie(it.rates, it.typical_pause, it.concepts, it.corrector);
}
inline auto Fields(ConceptDynamics& it) { return std::tie(it.learning, it.forgetting); }
inline auto Fields(Corrector& it) {
  return std::tie(it.lowest, it.highest, it.centre, it.scale, it.networks, it.weight,
                  it.successions, it.answers);
}
inline auto Fields(Corrector::Network& it) {
  return std::tie(it.layers, it.gates, it.concept_embeddings);
}
inline auto Fields(Corrector::Succession& it) { return std::tie(it.key, it.offset); }
inline auto Fields(Corrector::Layer& it) { return std::tie(it.weights, it.biases); }

// These are in the trainer's input alone.
inline auto Fields(TrainingChoices& it) {
  return std::tie(it.device, it.seed, it.model, it.ablation, it.only_predicts);
}
inline auto Fields(ExerciseRecord& it) {
  return std::tie(it.text, it.url, it.is_retired, it.choices, it.expected_score, it.embedding,
                  it.parameters);
}
inline auto Fields(ConceptRecord& it) { return std::tie(it.description, it.embedding); }
inline auto Fields(Encoding& it) { return std::tie(it.plain, it.tuned, it.was_taught); }
inline auto Fields(EncodingTask& it) {
  return std::tie(it.device, it.seed, it.weights, it.texts, it.plain, it.tuned, it.adapter,
                  it.lesson);
}
inline auto Fields(EncoderWeights& it) {
  return std::tie(it.path, it.file_hash, it.tensors, it.layers, it.heads, it.norm_epsilon,
                  it.pools_first_token);
}
inline auto Fields(TensorPlace& it) { return std::tie(it.shape, it.offset); }
inline auto Fields(Lesson& it) { return std::tie(it.leaves, it.exercises, it.labels); }
inline auto Fields(Query& it) { return std::tie(it.student, it.exercise); }
// A response's fields are those of ForEachField, and a missing detail is NaN.
void ForEachNumber(NumberedResponse& it, auto&& visit) {
  visit(it.exercise);
  visit(it.time);
  const auto visit_field = [&](const ResponseField& field, auto& member) {
    // NOLINTNEXTLINE(misc-const-correctness): a reader sets it.
    double value = FieldValue(member).value_or(NAN);
    visit(value);
    if (field.is_detail && std::isnan(value)) return;
    Require(!field.is_detail || (value >= field.least && value <= field.most),
            "a detail is out of range");
    SetFieldValue(member, value);
  };
  ForEachField(visit_field, it);
}

// What cannot be filled in field by field is stored as a stand-in, and made anew from that.
inline const auto& StandIn(const ConceptTree& tree) { return tree.concepts(); }
inline void Restore(std::vector<Concept> concepts, ConceptTree& tree) {
  tree = ConceptTree(std::move(concepts));
}

inline const auto& StandIn(const IdIndex& index) { return index.ids(); }
inline void Restore(const std::vector<std::string>& ids, IdIndex& index) {
  index.Reserve(ids.size());
  for (const std::string& id : ids) index.Add(id);
  Require(index.size() == std::ssize(ids), "an id is repeated");
}

inline auto StandIn(const Family& family) { return std::pair(family.name, family.parameters); }
inline void Restore(std::pair<std::string_view, std::vector<double>> stored, Family& family) {
  if (!stored.first.empty()) family = Family::Named(stored.first, std::move(stored.second));
}

// A rate that is left out does nothing. Unlike a field, an unknown one cannot be skipped.
inline auto StandIn(const Rates& rates) {
  std::map<std::string_view, double> by_name;
  for (const auto& field : kRateFields<>) by_name[field.name] = rates.*field.member;
  return by_name;
}
inline void Restore(const std::map<std::string_view, double>& by_name, Rates& rates) {
  for (const auto& [name, value] : by_name) {
    const auto* field = std::ranges::find(kRateFields<>, name, &RateField<double>::name);
    Require(field != kRateFields<>.end(), "a rate is unknown; upgrade cogd");
    rates.*field->member = value;
  }
}

}  // namespace cogd
