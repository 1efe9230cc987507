#include "server/rpc/messages/exercise_messages.h"

#include <ranges>

#include "server/rpc/messages/exercise_basis.h"

namespace cogd {
namespace {

Exercise FindExercise(const CourseView& view, const std::string& id) {
  if (view.model) return view.model->FindExercise(id);
  const auto labels = view.catalog.labels.find(id);
  return {.labels = labels == view.catalog.labels.end() ? Labels{} : labels->second};
}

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

CourseCoverage CoverageOf(const CourseView& view) {
  if (view.model) return MeasureCoverage(*view.model);
  Model untrained{.tree = view.catalog.tree};
  for (const Labels& labels : std::views::values(view.catalog.labels)) {
    untrained.exercises.push_back({.labels = labels});
  }
  return MeasureCoverage(untrained);
}

}  // namespace

v1::Exercise DescribeExercise(const CourseView& view, const std::string& id) {
  const ConceptTree& tree = view.catalog.tree;
  const Exercise exercise = FindExercise(view, id);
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
  if (view.model) {
    message.set_difficulty(exercise.curve.difficulty);
    message.set_discrimination(exercise.curve.discrimination);
  }
  message.set_answer_count(exercise.response_count);
  message.set_basis(BasisOf(exercise));
  message.set_unsure(IsUnsure(exercise));
  return message;
}

v1::LabelSuggestion DescribeSuggestion(const CourseView& view, const Model& model,
                                       const Suggestion& suggestion) {
  v1::LabelSuggestion message;
  *message.mutable_exercise() =
      DescribeExercise(view, model.exercise_ids.ids()[suggestion.exercise]);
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

void DescribeCoverage(const CourseView& view, v1::GetCoverageResponse& reply) {
  const CourseCoverage coverage = CoverageOf(view);
  for (int leaf = 0; leaf < std::ssize(coverage.by_leaf); ++leaf) {
    *reply.add_concepts() = ToProto(view.catalog.tree.LeafId(leaf), coverage.by_leaf[leaf]);
  }
  *reply.mutable_course() = ToProto("", coverage.whole);
}

}  // namespace cogd
