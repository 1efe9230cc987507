#include "model/training/fit/corrector_examples.h"

#include <algorithm>
#include <vector>

#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/training/fit/successions.h"

namespace cogd {
namespace {

// How many of the student's first `length` answers are new to the networks.
int CountFresh(const DataSet& data, int student, int length, Examples kept) {
  if (kept != Examples::kNew) return kept == Examples::kAll ? length : 0;
  return data.unseen_counts[student] - static_cast<int>(data.responses[student].size()) + length;
}

}  // namespace

ForecastSample SampleForecasts(const CrossFit& fit, const DataSet& data, int64_t max_answers,
                               Examples kept, bool fits_successions) {
  constexpr int kLeadingAnswers = 64;
  const Model& model = fit.whole();
  ForecastSample sample;
  CorrectorExamples& examples = sample.examples;
  struct Span {
    AnswerSequence answers;
    int64_t start;       // Among the forecasts.
    int64_t first_kept;  // Among these answers.
    int64_t kept_start;  // Among the examples.
  };
  std::vector<Span> spans;
  int64_t count = 0;
  for (const auto& [student, answers] : fit.Sample(max_answers)) {
    const auto length = static_cast<int>(answers.size());
    const int fresh = CountFresh(data, student, length, kept);
    if (kept == Examples::kNew && fresh <= 0 && !fits_successions) continue;
    const int taken = fresh > 0 ? std::min(fresh + kLeadingAnswers, length) : 0;
    spans.push_back({answers, count, length - taken, examples.starts.back()});
    count += length;
    if (taken == 0) continue;
    examples.starts.push_back(examples.starts.back() + taken);
    examples.new_counts.push_back(fresh);
  }

  std::vector<uint64_t> keys(fits_successions ? count : 0);
  Eigen::ArrayXf logits(count);
  Eigen::ArrayXf scores(count);
  examples.inputs.resize(examples.starts.back());
  examples.scores.resize(examples.starts.back());
  examples.exercises.resize(examples.starts.back());
#pragma omp parallel for schedule(dynamic)
  for (const Span& span : spans) {
    Filter filter(model, Styles::kUsed);
    for (int64_t i = 0; i < std::ssize(span.answers); ++i) {
      const Forecast forecast = filter.Add(span.answers[i]);
      if (fits_successions) keys[span.start + i] = SuccessionKey(forecast);
      logits(span.start + i) = static_cast<float>(forecast.ScoreLogit());
      scores(span.start + i) = static_cast<float>(span.answers[i].score);
      if (i < span.first_kept) continue;
      const int64_t place = span.kept_start + i - span.first_kept;
      examples.inputs[place] = CorrectorInputs(forecast);
      examples.scores[place] = scores(span.start + i);
      examples.exercises[place] = static_cast<int>(span.answers[i].exercise);
    }
  }
  if (fits_successions) sample.successions = FitSuccessions(keys, scores, logits);
  for (const Span& span : spans) {
    for (int64_t i = span.first_kept; i < std::ssize(span.answers); ++i) {
      examples.inputs[span.kept_start + i - span.first_kept](0) = logits(span.start + i);
    }
  }
  sample.tally.Add(scores, LogisticAt(logits).chance);
  for (const Exercise& each : model.exercises) {
    examples.main_dimensions.push_back(MainDimension(each.curve));
  }
  examples.dimension_count = model.population.dimension_count();
  return sample;
}

}  // namespace cogd
