#include "model/student/predictor.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "model/course/cancellation.h"
#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/student/repeats.h"

namespace cogd {
namespace {

int FirstStyleDimension(const Model& model) { return GeneralDimension(model.tree) + 1; }

Posterior JointPosterior(const Model& model, std::span<const Observation> observations,
                         const Belief* unstyled) {
  const auto has_no_style = [](const Observation& each) { return each.curve->style == Style{}; };
  const auto* same = dynamic_cast<const Posterior*>(unstyled);
  if (same != nullptr && std::ranges::all_of(observations, has_no_style)) return *same;
  std::vector<Observation> styled = PoolRepeats(model, observations);
  std::vector<ResponseCurve> curves(styled.size());
  for (size_t i = 0; i < styled.size(); ++i) {
    ThrowIfCancelled();
    curves[i] = WithStyles(*styled[i].curve, FirstStyleDimension(model));
    styled[i].curve = &curves[i];
  }
  return {model.population, styled};
}

// The places of the questions, earliest first. Those without a time come last.
std::vector<size_t> InOrderOfTime(std::span<const Question> questions) {
  std::vector<size_t> places(questions.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](size_t place) {
    return questions[place].at.value_or(std::numeric_limits<int64_t>::max());
  });
  return places;
}

// Where later attempts never displace earlier ones, one pass of the filter serves every question.
std::vector<double> PredictInOnePass(const Model& model, std::span<const Observation> observations,
                                     std::span<const Question> questions) {
  std::vector<double> scores(questions.size());
  Filter filter(*model.dynamics, Filter::Styles::kUsed);
  size_t known = 0;
  for (const size_t place : InOrderOfTime(questions)) {
    const auto& [exercise_id, at] = questions[place];
    while (known < observations.size() && IsKnownAt(observations[known].time, at)) {
      filter.Add(observations[known++]);
    }
    scores[place] =
        CorrectedScore(model.dynamics->corrector, filter.Look(Upcoming(model, exercise_id, at)));
  }
  return scores;
}

}  // namespace

ResponseCurve WithStyles(ResponseCurve curve, int first_dimension) {
  for (int style = 0; style < kStyleCount; ++style) {
    if (curve.style[style] == 0) continue;
    curve.relevance.push_back({first_dimension + style, curve.style[style] / curve.discrimination});
  }
  return curve;
}

Predictor::Predictor(const Model& model, std::span<const Observation> observations,
                     const Belief* unstyled)
    : model_(&model) {
  if (!model.dynamics) {
    posterior_ = std::make_shared<Posterior>(JointPosterior(model, observations, unstyled));
    return;
  }
  const auto filter = std::make_shared<Filter>(*model.dynamics, Filter::Styles::kUsed);
  for (const Observation& observation : observations) filter->Add(observation);
  filter_ = filter;
}

double Predictor::ExpectedScore(std::string_view exercise_id, AsOf at) const {
  ThrowIfCancelled();
  const Observation upcoming = Upcoming(*model_, exercise_id, at);
  if (filter_) return CorrectedScore(model_->dynamics->corrector, filter_->Look(upcoming));
  return posterior_->ExpectedScore(WithStyles(*upcoming.curve, FirstStyleDimension(*model_)));
}

Eigen::VectorXd Predictor::Mean(AsOf at) const {
  if (!filter_) return posterior_->Mean();
  if (!at) return filter_->Mean();
  Filter later = *filter_;
  later.WaitUntil(at);
  return later.Mean();
}

std::vector<double> PredictScores(const Model& model, const std::vector<Response>& attempts,
                                  AttemptPolicy policy, std::span<const Question> questions) {
  if (model.dynamics && (policy == AttemptPolicy::kAll || policy == AttemptPolicy::kFirst)) {
    return PredictInOnePass(model, Observe(model, attempts, policy), questions);
  }
  std::vector<double> scores(questions.size());
  std::optional<Predictor> predictor;
  size_t known = 0;
  for (const size_t place : InOrderOfTime(questions)) {
    const auto& [exercise_id, at] = questions[place];
    while (known < attempts.size() && IsKnownAt(attempts[known].time, at)) {
      ++known;
      predictor.reset();
    }
    if (!predictor) {
      const std::span<const Response> earlier = std::span(attempts).first(known);
      predictor.emplace(model, Observe(model, {earlier.begin(), earlier.end()}, policy));
    }
    scores[place] = predictor->ExpectedScore(exercise_id, at);
  }
  return scores;
}

}  // namespace cogd
