#include "model/training/exercise_faults.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/text/near_duplicates.h"
#include "model/training/fit/exercise_priors.h"

namespace cogd {
namespace {

// Adds up how one exercise's scores vary with its students' abilities.
class ScoreMoments {
 public:
  void Add(double ability, double score) {
    count_ += 1;
    abilities_ += ability;
    squares_ += ability * ability;
    scores_ += score;
    products_ += ability * score;
  }

  // The slope is one Newton step of a logistic regression, from a flat curve.
  void Summarise(ExerciseStatistics& statistics) const {
    constexpr double kMinInformation = 1e-6;
    if (count_ == 0) return;
    const double chance = (scores_ + 1) / (count_ + 2);
    const double spread = squares_ - abilities_ * abilities_ / count_;
    const double information = chance * (1 - chance) * spread + kMinInformation;
    statistics.mean_score = static_cast<float>(scores_ / count_);
    statistics.slope =
        static_cast<float>((products_ - abilities_ * scores_ / count_) / information);
    statistics.slope_error = static_cast<float>(1 / std::sqrt(information));
  }

 private:
  double count_ = 0;
  double abilities_ = 0;
  double squares_ = 0;
  double scores_ = 0;
  double products_ = 0;
};

struct Residual {
  int64_t unix_micros;
  float slope;
  float information;
};

// By exercise.
std::vector<std::vector<Residual>> CollectResiduals(const Model& model, const DataSet& data) {
  std::vector<std::vector<Residual>> residuals(data.exercises.size());
#pragma omp parallel for schedule(dynamic) ordered
  for (const std::vector<NumberedResponse>& responses : data.responses) {
    const bool has_times =
        std::ranges::any_of(responses, [](const auto& each) { return each.time.is_given; });
    if (!has_times) continue;
    std::vector<std::pair<int64_t, Residual>> own;
    Filter filter(model, Styles::kUsed);
    std::unordered_set<int64_t> seen;
    for (const Observation& answer : Observe(model, responses)) {
      const bool is_first = seen.insert(answer.exercise).second;
      if (!is_first && model.dynamics.IsStill()) continue;
      const Forecast forecast = filter.Add(answer);
      if (!is_first || !answer.time.is_given) continue;
      const double chance = Sigmoid(LogitInSuccession(model.dynamics.corrector, forecast));
      own.push_back({answer.exercise,
                     {answer.time.unix_micros, static_cast<float>(answer.score - chance),
                      static_cast<float>(chance * (1 - chance))}});
    }
#pragma omp ordered
    for (const auto& [exercise, residual] : own) residuals[exercise].push_back(residual);
  }
  return residuals;
}

void FindChange(std::vector<Residual>& residuals, ExerciseStatistics& statistics) {
  // About 20 answers. With fewer on one side, the error would be far from Gaussian.
  constexpr double kMinInformation = 4;
  std::ranges::stable_sort(residuals, {}, &Residual::unix_micros);
  Eigen::Array2d all = Eigen::Array2d::Zero();
  for (const Residual& each : residuals) all += Eigen::Array2d(each.slope, each.information);
  Eigen::Array2d before = Eigen::Array2d::Zero();
  double strongest = 0;
  for (size_t i = 1; i < residuals.size(); ++i) {
    before += Eigen::Array2d(residuals[i - 1].slope, residuals[i - 1].information);
    const Eigen::Array2d after = all - before;
    if (residuals[i].unix_micros == residuals[i - 1].unix_micros ||
        std::min(before(1), after(1)) < kMinInformation) {
      continue;
    }
    const double drift = before(0) / before(1) - after(0) / after(1);
    const double error = std::sqrt(1 / before(1) + 1 / after(1));
    if (std::abs(drift) / error <= strongest) continue;
    strongest = std::abs(drift) / error;
    statistics.drift = static_cast<float>(drift);
    statistics.drift_error = static_cast<float>(error);
    statistics.drift_micros = residuals[i].unix_micros;
  }
}

}  // namespace

void MeasureSlopes(Model& model, const DataSet& data) {
  const SparseRows& scores = data.scores;
  const Eigen::ArrayXd difficulties = PlainDifficulties(data);
  const auto evidence_of = [&](const Entry& answer) {
    const Logistic<double> likelihood = LogisticAt(-difficulties[answer.column]);
    return Eigen::Array2d(answer.value - likelihood.chance, likelihood.information);
  };
  std::vector<ScoreMoments> moments(model.exercises.size());
  for (int student = 0; student < scores.row_count(); ++student) {
    Eigen::Array2d all(0, 1);  // Of a standard normal prior.
    for (const Entry& answer : scores.Row(student)) all += evidence_of(answer);
    for (const Entry& answer : scores.Row(student)) {
      const Eigen::Array2d others = all - evidence_of(answer);
      moments[answer.column].Add(others(0) / others(1), answer.value);
    }
  }
  for (size_t exercise = 0; exercise < moments.size(); ++exercise) {
    moments[exercise].Summarise(model.exercises[exercise].statistics);
  }
}

void MeasureDrift(Model& model, const DataSet& data) {
  std::vector<std::vector<Residual>> residuals = CollectResiduals(model, data);
  for (size_t exercise = 0; exercise < residuals.size(); ++exercise) {
    FindChange(residuals[exercise], model.exercises[exercise].statistics);
  }
}

void MarkDuplicates(Model& model, const Catalogue& catalogue) {
  std::vector<std::string_view> texts(model.exercises.size());
  for (const auto& [id, record] : catalogue.exercises) {
    const std::optional<int> number = model.exercise_ids.Find(id);
    if (number && !record.is_retired) texts[*number] = record.text;
  }
  const auto mark = [&](int exercise, int other, float similarity) {
    ExerciseStatistics& statistics = model.exercises[exercise].statistics;
    if (similarity <= statistics.similarity) return;
    statistics.duplicate_of = other;
    statistics.similarity = similarity;
  };
  for (const auto& [text, other, similarity] : FindNearDuplicates(texts)) {
    mark(text, other, similarity);
    mark(other, text, similarity);
  }
}

}  // namespace cogd
