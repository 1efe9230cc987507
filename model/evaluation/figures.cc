#include "model/evaluation/figures.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <ranges>
#include <utility>

namespace cogd {
namespace {

constexpr size_t kCalibrationBins = 10;

// Of the pairs of a right and a wrong answer, the share in which the right one has the higher
// estimate. Sorts the outcomes by estimate.
Mean Concordance(std::vector<Outcome>& outcomes) {
  std::ranges::stable_sort(outcomes, {}, &Outcome::estimate);
  double ordered = 0;
  double rights = 0;
  double wrongs = 0;
  for (auto tied = outcomes.begin(); tied != outcomes.end();) {
    const auto end = std::find_if(tied + 1, outcomes.end(), [&](const Outcome& other) {
      return other.estimate != tied->estimate;
    });
    const auto right = static_cast<double>(
        std::count_if(tied, end, [](const Outcome& each) { return IsRight(each.score); }));
    const double wrong = static_cast<double>(end - tied) - right;
    ordered += right * (wrongs + wrong / 2);
    rights += right;
    wrongs += wrong;
    tied = end;
  }
  Mean share;
  share.Add(ordered, rights * wrongs);
  return share;
}

double HitRate(const FitResults& results, const DataSet& training,
               const LabelsByExercise& true_labels, int rank) {
  Mean hits;
  for (const auto& [id, truth] : true_labels) {
    const std::optional<int> exercise = training.exercises.Find(id);
    if (!exercise || !training.labels[*exercise].given.empty() ||
        results.inferred[*exercise].empty()) {
      continue;
    }
    const auto guesses = results.inferred[*exercise] | std::views::take(rank) |
                         std::views::transform(&ConceptWeight::dimension);
    hits.Count(std::ranges::find_first_of(guesses, truth.given) != guesses.end());
  }
  return hits.value();
}

// Collects the degree of agreement, an answer at a time.
class Agreement {
 public:
  Agreement(const ConceptTree& tree, const LabelsByExercise& labels)
      : tree_(&tree), labels_(&labels), outcomes_(tree.leaf_count()) {}

  void Add(const std::string& exercise_id, double score, std::span<const Proficiency> diagnosis) {
    const auto known = labels_->find(exercise_id);
    if (known == labels_->end()) return;
    for (const int leaf : known->second.given) {
      outcomes_[leaf][&known->second].push_back(
          {diagnosis[tree_->NodeOfLeaf(leaf)].expected, score});
    }
  }

  double Degree() {
    Mean over_concepts;
    for (auto& by_exercise : outcomes_) {
      Mean pooled;
      for (auto& [exercise, outcomes] : by_exercise) pooled.Add(Concordance(outcomes));
      if (!std::isnan(pooled.value())) over_concepts.Add(pooled.value());
    }
    return over_concepts.value();
  }

 private:
  const ConceptTree* tree_;
  const LabelsByExercise* labels_;
  std::vector<std::map<const Labels*, std::vector<Outcome>>> outcomes_;  // By leaf, then exercise.
};

void MeasureProficiency(const FitResults& results, const Fold& fold,
                        const LabelsByExercise& true_labels,
                        const TrueProficiency& true_proficiency, Figures& figures) {
  const DataSet& data = fold.training;
  std::vector<std::vector<size_t>> held_out_by_student(data.students.size());
  for (size_t place = 0; place < fold.held_out.size(); ++place) {
    if (const std::optional<int> student = data.students.Find(fold.held_out[place].student_id)) {
      held_out_by_student[*student].push_back(place);
    }
  }
  Agreement all(data.tree, true_labels);
  Agreement held_out = all;
  ProficiencyErrors errors;
  ForEachDiagnosis(results, data.students.size(), [&](int student, const StudentResult& result) {
    const std::vector<Proficiency>& diagnosis = result.by_node;
    for (const auto& [exercise, score] : data.scores.Row(student)) {
      all.Add(data.exercises.ids()[exercise], score, diagnosis);
    }
    for (const size_t place : held_out_by_student[student]) {
      all.Add(fold.held_out[place].exercise_id, fold.held_out_scores[place], diagnosis);
      held_out.Add(fold.held_out[place].exercise_id, fold.held_out_scores[place], diagnosis);
    }
    const auto known = true_proficiency.find(data.students.ids()[student]);
    if (known == true_proficiency.end()) return;
    for (const TrueValue& truth : known->second) {
      errors.Add(diagnosis[data.tree.NodeOfLeaf(truth.leaf)], truth.proficiency);
    }
  });
  figures.doa = all.Degree();
  figures.doa_held_out = held_out.Degree();
  figures.proficiency_rmse = errors.Rmse();
  figures.coverage = errors.Coverage();
}

}  // namespace

double Auc(std::vector<Outcome>& outcomes) { return Concordance(outcomes).value(); }

double Rmse(std::span<const Outcome> outcomes) {
  Mean squared_error;
  for (const auto& [estimate, score] : outcomes) squared_error.Add(std::pow(estimate - score, 2));
  return std::sqrt(squared_error.value());
}

double CalibrationError(std::vector<Outcome>& outcomes, size_t bins) {
  std::ranges::stable_sort(outcomes, {}, &Outcome::estimate);
  Mean calibration_error;
  for (size_t bin = 0; bin < bins; ++bin) {
    const size_t first = bin * outcomes.size() / bins;
    const size_t count = (bin + 1) * outcomes.size() / bins - first;
    double excess = 0;
    for (const Outcome& each : std::span(outcomes).subspan(first, count)) {
      excess += each.estimate - each.score;
    }
    calibration_error.Add(std::abs(excess), static_cast<double>(count));
  }
  return calibration_error.value();
}

PredictionFigures MeasurePredictions(std::vector<Outcome> outcomes) {
  PredictionFigures figures{};
  Mean accuracy;
  for (const auto& [predicted, score] : outcomes)
    accuracy.Count(IsRight(predicted) == IsRight(score));
  figures.accuracy = accuracy.value();
  figures.rmse = Rmse(outcomes);
  figures.auc = Auc(outcomes);
  figures.calibration_error = CalibrationError(outcomes, kCalibrationBins);
  return figures;
}

void ProficiencyErrors::Add(const Proficiency& found, double truth) {
  squared_error_.Add(std::pow(found.expected - truth, 2));
  if (!std::isnan(found.lower)) coverage_.Count(found.lower <= truth && truth <= found.upper);
}

void ProficiencyErrors::Add(const ProficiencyErrors& other) {
  squared_error_.Add(other.squared_error_);
  coverage_.Add(other.coverage_);
}

Figures Measure(const FitResults& results, const Fold& fold, const LabelsByExercise& true_labels,
                const TrueProficiency& true_proficiency) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(fold.held_out.size());
  for (size_t place = 0; place < fold.held_out.size(); ++place) {
    outcomes.push_back({results.predictions[place], fold.held_out_scores[place]});
  }
  Figures figures{MeasurePredictions(std::move(outcomes))};
  MeasureProficiency(results, fold, true_labels, true_proficiency, figures);
  figures.hit_rate_at_1 = HitRate(results, fold.training, true_labels, 1);
  figures.hit_rate_at_2 = HitRate(results, fold.training, true_labels, 2);
  return figures;
}

Spread SpreadOf(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  Mean mean;
  for (const double value : values) mean.Add(value);
  Mean variance;
  for (const double value : values) variance.Add(std::pow(value - mean.value(), 2));
  variance.Add(0, -1);
  return {mean.value(), std::sqrt(variance.value())};
}

}  // namespace cogd
