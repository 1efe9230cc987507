#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "model/parameters/model.h"
#include "model/student/observation.h"
#include "model/student/posterior.h"

namespace cogd {

// Treats each style as one more dimension that the exercise is relevant to.
ResponseCurve WithStyles(ResponseCurve curve, int first_dimension);

class Filter;

// Predicts one student's scores, from a joint belief about abilities and styles. Where ability
// changes, that also covers the day's form and the memory of each exercise.
//
// A diagnosis leaves the styles out. With them, a right answer could be put down to a style so
// firmly that it lowered the proficiency in its own concept.
class Predictor {
 public:
  // `model` must outlive this. `unstyled`, unless null, is the observations' BeliefAfter, which
  // may save a fit.
  Predictor(const Model& model, std::span<const Observation> observations,
            const Belief* unstyled = nullptr);

  // The expected score if the student's next answer were to this exercise. No observation may be
  // later than `at`.
  double ExpectedScore(std::string_view exercise_id, AsOf at = {}) const;
  // Of θ, followed by the styles.
  Eigen::VectorXd Mean(AsOf at = {}) const;

 private:
  const Model* model_;
  // The model has no dynamics and there is a posterior, or it has them and there is a filter.
  std::shared_ptr<const Posterior> posterior_;
  std::shared_ptr<const Filter> filter_;
};

// A score to predict for one student.
struct Question {
  std::string_view exercise_id;
  AsOf at;
};

// Whether a prediction for `at` may use a response. One of that very time may be what is predicted.
inline bool IsKnownAt(ResponseTime time, AsOf at) { return !at || time.unix_micros < *at; }

// The expected score for each question, from those of the attempts that are earlier than it.
// `attempts` come earliest first.
std::vector<double> PredictScores(const Model& model, const std::vector<Response>& attempts,
                                  AttemptPolicy policy, std::span<const Question> questions);

}  // namespace cogd
