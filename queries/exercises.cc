#include "queries/exercises.h"

#include <ranges>

#include "messages/record_messages.h"
#include "model/parameters/anchors.h"
#include "queries/exercise_basis.h"

namespace cogd {
namespace {

v1::LabelSuggestion::Reason ToProto(Suggestion::Reason reason) {
  switch (reason) {
    case Suggestion::Reason::kNoLabelsNear:
      return v1::LabelSuggestion::REASON_NO_LABELS_NEAR;
    case Suggestion::Reason::kUnsure:
      return v1::LabelSuggestion::REASON_UNSURE;
    case Suggestion::Reason::kRepresentative:
      return v1::LabelSuggestion::REASON_REPRESENTATIVE;
  }
  return v1::LabelSuggestion::REASON_UNSPECIFIED;
}

v1::Coverage ToProto(const std::string& concept_id, const Coverage& coverage) {
  v1::Coverage message;
  message.set_concept_id(concept_id);
  message.set_labelled_exercise_count(coverage.labelled);
  message.set_inferred_exercise_count(coverage.inferred);
  message.set_unsure_exercise_count(coverage.unsure);
  message.set_answer_count(coverage.answers);
  message.set_anchored(coverage.is_anchored);
  if (coverage.inferred > 0) {
    message.set_estimated_hit_rate(coverage.hit_rate);
    message.set_estimated_hit_rate_lower(coverage.hit_rate_lower);
    message.set_estimated_hit_rate_upper(coverage.hit_rate_upper);
  }
  return message;
}

v1::BankEntry ToProto(const BankEntry& entry) {
  v1::BankEntry message;
  *message.mutable_parameters() = ParametersMessage(entry.parameters);
  if (entry.errors) *message.mutable_standard_errors() = ParametersMessage(entry.errors);
  if (entry.chance_rmsd > 0) message.set_rmsd(entry.rmsd);
  return message;
}

}  // namespace

v1::Exercise DescribeExercise(const Model& model, const std::string& id) {
  const Exercise& exercise = model.FindExercise(id);
  v1::Exercise message = DescribeExercise(model.tree, id, exercise);
  const ResponseCurve curve = ReportedCurve(model, exercise);
  message.set_difficulty(curve.difficulty);
  message.set_discrimination(curve.discrimination);
  if (exercise.bank_entry.parameters) *message.mutable_bank_entry() = ToProto(exercise.bank_entry);
  const Family& family = exercise.curve.family;
  message.set_family(family.name);
  message.mutable_family_parameters()->Assign(family.parameters.begin(), family.parameters.end());
  return message;
}

v1::Exercise DescribeExercise(const ConceptTree& tree, const std::string& id,
                              const Exercise& exercise) {
  v1::Exercise message;
  message.set_exercise_id(id);
  for (const ConceptWeight& part : exercise.Concepts()) {
    v1::ExerciseConcept& entry = *message.add_concepts();
    entry.set_concept_id(tree.LeafId(part.dimension));
    entry.set_probability(part.weight);
    entry.set_source(exercise.labels.given.empty() ? v1::ExerciseConcept::SOURCE_INFERRED
                                                   : v1::ExerciseConcept::SOURCE_GIVEN);
  }
  for (const int leaf : exercise.labels.ruled_out) {
    message.add_ruled_out_concept_ids(tree.LeafId(leaf));
  }
  message.set_answer_count(exercise.response_count);
  message.set_basis(BasisOf(exercise));
  message.set_checked(exercise.labels.is_checked);
  message.set_unsure(IsUnsure(exercise));
  return message;
}

v1::LabelSuggestion DescribeSuggestion(const Model& model, const Suggestion& suggestion) {
  v1::LabelSuggestion message;
  *message.mutable_exercise() =
      DescribeExercise(model, model.exercise_ids.ids()[suggestion.exercise]);
  message.set_reason(ToProto(suggestion.reason));
  message.set_expected_gain(suggestion.gain);
  return message;
}

v1::SuspectLabel DescribeSuspect(const Model& model, const Suspect& suspect) {
  v1::SuspectLabel message;
  message.set_exercise_id(model.exercise_ids.ids()[suspect.exercise]);
  for (const int leaf : model.exercises[suspect.exercise].labels.given) {
    message.add_concept_ids(model.tree.LeafId(leaf));
  }
  message.set_probability(suspect.given_probability);
  message.set_likelier_concept_id(model.tree.LeafId(suspect.likelier.dimension));
  message.set_likelier_probability(suspect.likelier.weight);
  return message;
}

void DescribeCoverage(const Model& model, v1::GetCoverageResponse& reply) {
  const CourseCoverage coverage = MeasureCoverage(model);
  for (int leaf = 0; leaf < std::ssize(coverage.by_leaf); ++leaf) {
    *reply.add_concepts() = ToProto(model.tree.LeafId(leaf), coverage.by_leaf[leaf]);
  }
  *reply.mutable_course() = ToProto("", coverage.whole);
}

void DescribeCoverage(const ConceptTree& tree, const LabelsByExercise& labels,
                      v1::GetCoverageResponse& reply) {
  Model untrained{.tree = tree};
  for (const Labels& own : std::views::values(labels))
    untrained.exercises.push_back({.labels = own});
  DescribeCoverage(untrained, reply);
}

}  // namespace cogd
