#include "model/training/unanswered.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "model/parameters/relevance.h"

namespace cogd {
namespace {

// How much harder than is typical of its concepts each exercise's content suggests that it is.
struct ExcessDifficulties {
  Eigen::VectorXf means;   // By exercise.
  double explained_share;  // Of the variance around the typical difficulty.
};

std::vector<int> BestAnswered(const Model& model, const Features& features, size_t count) {
  std::vector<int> exercises;
  for (int exercise = 0; exercise < std::ssize(model.exercises); ++exercise) {
    if (!features.rows.Row(exercise).empty()) exercises.push_back(exercise);
  }
  std::ranges::stable_sort(exercises, std::greater(),
                           [&](int exercise) { return model.exercises[exercise].response_count; });
  exercises.resize(std::min(exercises.size(), count));
  return exercises;
}

// Empty unless exercises that were held out of the fit show that the prediction helps.
std::optional<ExcessDifficulties> PredictExcess(const Model& model, const Features& features,
                                                int exercise_count,
                                                const UnansweredOptions& options) {
  const std::vector<int> known = BestAnswered(model, features, options.max_examples);
  if (std::ssize(known) < options.parts) return std::nullopt;
  Eigen::ArrayXf excess(known.size());
  for (int i = 0; i < excess.size(); ++i) {
    const ResponseCurve& curve = model.exercises[known[i]].curve;
    excess(i) = static_cast<float>(curve.difficulty - model.typical.Difficulty(curve.relevance));
  }
  Eigen::VectorXf means = Eigen::VectorXf::Zero(exercise_count);
  Eigen::ArrayXf held_out(excess.size());
  for (int part = 0; part < options.parts; ++part) {
    Examples examples{.target_count = 1};
    for (int i = 0; i < excess.size(); ++i) {
      if (i % options.parts != part) examples.Add(known[i], {{{0, excess(i)}}});
    }
    Eigen::VectorXf own = Eigen::VectorXf::Zero(exercise_count);
    PredictByRidge(
        features, FirstDocuments(exercise_count), examples, options.ridge,
        [&](int exercise, int, std::span<const float> value) { own(exercise) = value[0]; });
    for (int i = part; i < excess.size(); i += options.parts) held_out(i) = own(known[i]);
    means += own / static_cast<float>(options.parts);
  }
  const Eigen::ArrayXf products = held_out * excess;
  if (products.sum() <= options.min_standard_errors * std::sqrt(products.square().sum())) {
    return std::nullopt;
  }
  const float trust = products.sum() / held_out.square().sum();
  return ExcessDifficulties{trust * means, trust * products.sum() / excess.square().sum()};
}

}  // namespace

void AddUnansweredExercises(Model& model, const Content& content,
                            std::span<const std::vector<ConceptWeight>> inferred,
                            const UnansweredOptions& options) {
  const int answered = model.exercise_ids.size();
  const int count = content.exercises.size();
  if (answered == count) return;
  const std::optional<ExcessDifficulties> by_text =
      PredictExcess(model, content.text, count, options);
  const std::optional<ExcessDifficulties> by_embedding =
      PredictExcess(model, content.embeddings, count, options);

  model.exercise_ids = content.exercises;
  for (int exercise = answered; exercise < count; ++exercise) {
    const Labels& labels = content.labels[exercise];
    // Without content, the likeliest concept is only the commonest, which is no reason to take an
    // answer as evidence about it.
    std::span<const ConceptWeight> guesses;
    if (content.Describes(exercise)) guesses = inferred[exercise];
    ResponseCurve curve =
        model.typical.Curve(RelevanceOf(labels, guesses, model.tree.leaf_count()));

    const ExcessDifficulties* best = nullptr;
    if (by_text && !content.text.rows.Row(exercise).empty()) best = &*by_text;
    if (by_embedding && !content.embeddings.rows.Row(exercise).empty() &&
        (best == nullptr || by_embedding->explained_share > best->explained_share)) {
      best = &*by_embedding;
    }
    if (best != nullptr) {
      curve.difficulty += best->means(exercise);
      curve.difficulty_variance *= 1 - best->explained_share;
    }
    model.exercises.push_back({.curve = curve, .labels = labels, .inferred = inferred[exercise]});
  }
}

}  // namespace cogd
