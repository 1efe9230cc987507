#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <type_traits>

#include "model/course/cancellation.h"
#include "model/student/filter.h"

namespace cogd {

// The long functions here are flattened, or GCC would make a call for each operation on a Jet.
template <typename Sum, typename Left, typename Right>
[[gnu::flatten]] void AddProduct(Sum& sum, const Left& left, const Right& right) {
  for (Eigen::Index column = 0; column < right.cols(); ++column) {
    for (Eigen::Index inner = 0; inner < right.rows(); ++inner) {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a copy cannot alias the sum.
      const typename Right::Scalar factor = right(inner, column);
      if constexpr (std::is_arithmetic_v<typename Right::Scalar>) {
        sum.col(column) += left.col(inner) * factor;
      } else {
        for (Eigen::Index row = 0; row < left.rows(); ++row)
          sum(row, column) += left(row, inner) * factor;
      }
    }
  }
}

template <typename T>
BasicFilter<T>::BasicFilter(const Model& model, const BasicRates<T>& rates, Styles styles)
    : model_(&model),
      rates_(&rates),
      styles_(styles),
      general_{{rates.start_level, 0}, {0, rates.form_variance}},
      places_(model.population.parts.size(), -1) {
  trait_covariance_.diagonal().template tail<kStyleCount>().setConstant(rates.style_variance);
}

template <typename T>
double BasicFilter<T>::SecondsAt(int64_t unix_micros) const {
  if (!last_given_) return last_.seconds;
  return std::max(seconds_at_last_given_ + 1e-6 * static_cast<double>(unix_micros - *last_given_),
                  last_.seconds);
}

template <typename T>
Gap<T> BasicFilter<T>::MovePart(int part, Moment now, PartState<T>& state) const {
  if (places_[part] < 0) {
    state = PartState<T>::Start(model_->population, *rates_, part);
    return {};
  }
  state = parts_[places_[part]];
  if (state.results.count == 0) return {};
  const Gap<T> gap = GapBetween(*rates_, state.last, now);
  state.Advance(*rates_, gap);
  return gap;
}

template <typename T>
void BasicFilter<T>::AddChapters(std::vector<Term>& terms) const {
  const size_t concept_count = terms.size();
  std::map<int, int> places;  // Of the chapters, where concepts may share them.
  for (size_t first = 0; first < concept_count; ++first) {
    T passed = terms[first].weight;
    for (size_t below = first;; below = terms[below].parent) {
      const int chapter = model_->population.parts[terms[below].part].parent;
      if (chapter == Population::kNoParent) break;
      const int next = static_cast<int>(terms.size());
      terms[below].parent =
          concept_count > 1 ? places.try_emplace(chapter, next).first->second : next;
      if (terms[below].parent == next) MovePart(chapter, {}, terms.emplace_back(chapter).state);
      passed *= terms[below].state.on_parent.sum();
      terms[terms[below].parent].weight += passed;
    }
  }
}

template <typename T>
[[gnu::flatten]] BasicForecast<T> BasicFilter<T>::Predict(const Observation& upcoming,
                                                          PredictedState& predicted) const {
  ThrowIfCancelled();
  const BasicRates<T>& rates = *rates_;
  const ResponseCurve& curve = *upcoming.curve;
  const double a = curve.discrimination;
  const Moment now =
      predicted.now = {last_.answers + 1, upcoming.time.is_given && last_given_
                                              ? SecondsAt(upcoming.time.unix_micros)
                                              : last_.seconds + model_->dynamics.typical_pause};
  BasicForecast<T> forecast{.curve = &curve,
                            .last_curve = last_curve_ != nullptr ? last_curve_ : &curve,
                            .pause = now.seconds - last_.seconds,
                            .last_pause = last_pause_,
                            .overall = results_};

  GeneralState<T>& general = predicted.general = general_;
  general.Advance(rates, GapBetween(rates, last_, now));
  forecast.drift = ValueOf(general.drift.mean);
  forecast.form = ValueOf(general.form.mean);

  MemoryState<T>& memory = predicted.memory = {.value = {0, rates.memory_variance}, .first = now};
  T remembered = 0;
  if (const MemoryState<T>* known = memories_.Find(upcoming.exercise)) {
    memory = *known;
    const Gap<T> gap = GapBetween(rates, memory.last, now);
    memory.Advance(rates, gap);
    remembered = memory.value.mean + rates.memory_learning * std::log(1.0 + memory.results.count);
    forecast.exercise_gap = {gap.answers, ValueOf(gap.pause), ValueOf(gap.absence)};
    forecast.exercise_span = memory.last.seconds - memory.first.seconds;
    forecast.at_exercise = memory.results;
  }
  forecast.memory = {ValueOf(remembered), ValueOf(memory.value.variance)};

  BasicGaussian<T>& logit = forecast.logit =
      curve.Logit<T>({general.drift.mean + general.form.mean + remembered,
                      general.drift.variance + general.form.variance + memory.value.variance});
  predicted.terms.resize(curve.relevance.size());
  double most_relevance = 0;
  for (size_t i = 0; i < curve.relevance.size(); ++i) {
    const auto [dimension, weight] = curve.relevance[i];
    Term& term = predicted.terms[i];
    term.part = dimension;
    term.parent = -1;
    term.weight = a * weight;
    const Gap<T> gap = MovePart(dimension, now, term.state);
    const T practice = term.state.Practice(rates);
    logit.mean += a * weight * Trend(rates, model_->dynamics.Of(dimension), practice, gap);
    forecast.practice += weight * ValueOf(practice);
    forecast.concept_gap.answers += weight * gap.answers;
    forecast.concept_gap.pause += weight * ValueOf(gap.pause);
    forecast.concept_gap.absence += weight * ValueOf(gap.absence);
    if (weight > most_relevance) forecast.in_concept = term.state.results;
    most_relevance = std::max(most_relevance, weight);
  }
  AddChapters(predicted.terms);
  for (const auto& [part, parent, state, weight] : predicted.terms) {
    logit.mean += weight * state.offset.sum();
    logit.variance += weight * weight * state.covariance.sum();
    AddProduct(forecast.direction, state.slopes, Eigen::Matrix<T, 2, 1>(weight, weight));
    if constexpr (std::same_as<T, double>) {
      const Eigen::Vector2d means = state.offset + state.slopes.transpose() * traits_;
      forecast.lasting += weight / a * means(0);
      forecast.fresh += weight / a * means(1);
    }
  }

  if (styles_ == Styles::kUsed) {
    for (int style = 0; style < kStyleCount; ++style) {
      forecast.direction(kFactorCount + style) += curve.style[style];
      forecast.style += curve.style[style] * ValueOf(traits_(kFactorCount + style));
    }
    forecast.carried = curve.carry_over * ValueOf(last_innovation_);
    logit.mean += curve.carry_over * last_innovation_;
  }
  AddProduct(predicted.link.setZero(), trait_covariance_, forecast.direction);
  forecast.shared_variance = forecast.direction.dot(predicted.link);
  forecast.shared_mean = forecast.direction.dot(traits_);
  logit.mean += forecast.shared_mean;
  logit.variance += forecast.shared_variance;
  return forecast;
}

template <typename T>
BasicForecast<T> BasicFilter<T>::Predict(const Observation& upcoming) const {
  PredictedState predicted;
  return Predict(upcoming, predicted);
}

// Each part takes the innovation as it would be if the traits and its chapter were known.
template <typename T>
[[gnu::flatten]] void BasicFilter<T>::UpdateParts(const BasicForecast<T>& forecast, double score,
                                                  const ScoreTerms<T>& innovation) {
  const Relevance& relevance = forecast.curve->relevance;
  const double most_relevance = std::ranges::max(relevance, {}, &ConceptWeight::weight).weight;
  const std::vector<Term>& terms = predicted_.terms;
  for (size_t i = 0; i < terms.size(); ++i) {
    // Given the traits g, the chapter is N(chapter.mean + slope · g, chapter.variance).
    BasicGaussian<T> chapter;
    Traits<T> slope = Traits<T>::Zero();
    T with_logit = 0;
    T kept = 1;
    for (int above = terms[i].parent; above >= 0; above = terms[above].parent) {
      const PartState<T>& state = terms[above].state;
      chapter.mean += kept * state.offset(0);
      chapter.variance += kept * kept * state.covariance(0, 0);
      slope += kept * state.slopes.col(0);
      with_logit += kept * terms[above].weight * state.covariance(0, 0);
      kept *= state.on_parent(0);
    }
    const T by_chapter = chapter.variance > 0 ? T(with_logit / chapter.variance) : T(0);
    if (terms[i].parent >= 0) slope *= by_chapter;
    const T scale =
        1 / (1 - innovation.information * (forecast.shared_variance + by_chapter * with_logit));

    int& place = places_[terms[i].part];
    if (place < 0) place = static_cast<int>(parts_.size());
    parts_.resize(std::max<size_t>(parts_.size(), place + 1));
    PartState<T>& state = parts_[place] = terms[i].state;
    const typename PartState<T>::Pair link = terms[i].weight * state.covariance.rowwise().sum();
    const typename PartState<T>::Pair pull = T(scale * innovation.information) * link;
    state.offset += T(scale * innovation.slope) * link +
                    T(forecast.shared_mean + by_chapter * chapter.mean) * pull;
    slope -= forecast.direction;
    AddProduct(state.slopes, slope, pull.transpose());
    state.on_parent -= by_chapter * pull;
    state.covariance.noalias() -= pull.lazyProduct(link.transpose());
    if (i >= relevance.size()) continue;
    state.Practise(*rates_, relevance[i].weight / most_relevance, score);
    state.last = predicted_.now;
    state.results.Add(score, ValueOf(innovation.slope));
  }
}

template <typename T>
BasicForecast<T> BasicFilter<T>::Add(const Observation& observation) {
  const BasicForecast<T> forecast = Predict(observation, predicted_);
  const ScoreTerms<T> innovation =
      InnovationOf(observation.curve->scoring(), forecast.logit, observation.score);

  UpdateParts(forecast, observation.score, innovation);
  AddProduct(traits_, predicted_.link, Eigen::Matrix<T, 1, 1>(innovation.slope));
  const Traits<T> pull = T(-innovation.information) * predicted_.link;
  AddProduct(trait_covariance_, pull, predicted_.link.transpose());

  general_ = predicted_.general;
  MemoryState<T>& memory = memories_.Set(observation.exercise, predicted_.memory);
  for (BasicGaussian<T>* part : {&general_.drift, &general_.form, &memory.value}) {
    const T link = observation.curve->discrimination * part->variance;
    part->mean += link * innovation.slope;
    part->variance -= link * link * innovation.information;
  }
  memory.Practise(*rates_);
  memory.last = predicted_.now;
  memory.results.Add(observation.score, ValueOf(innovation.slope));

  results_.Add(observation.score, ValueOf(innovation.slope));
  last_innovation_ = innovation.slope;
  last_ = predicted_.now;
  last_pause_ = forecast.pause;
  last_curve_ = observation.curve;
  if (observation.time.is_given) {
    last_given_ = observation.time.IfGiven();
    seconds_at_last_given_ = last_.seconds;
  }
  return forecast;
}

}  // namespace cogd
