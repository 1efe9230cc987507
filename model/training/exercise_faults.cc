#include "model/training/exercise_faults.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "model/student/forward.h"
#include "model/text/near_duplicates.h"

namespace cogd {
namespace {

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
    const std::vector<double> chances = PredictForward(model, Observe(model, responses));
    std::unordered_set<int> seen;
#pragma omp ordered
    for (size_t i = 0; i < responses.size(); ++i) {
      const NumberedResponse& response = responses[i];
      if (!seen.insert(response.exercise).second || !response.time.is_given) continue;
      const Likelihood<double> likelihood = LikelihoodAt(Logit(chances[i]));
      residuals[response.exercise].push_back(
          {response.time.unix_micros, static_cast<float>(likelihood.Slope(response.Fraction())),
           static_cast<float>(likelihood.information)});
    }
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
