#pragma once

#include <Eigen/Core>

#include "model/parameters/corrector.h"
#include "model/student/forecast.h"

namespace cogd {

// What the corrector reads of a forecast. The first input is the filter's own logit. Stored
// networks depend on the number, the order and the meaning of the inputs.
Corrector::Inputs CorrectorInputs(const Forecast& forecast);

// Names the concepts of the last answer and of this one. Stored models depend on it.
uint64_t SuccessionKey(const Forecast& forecast);

// The logit of the expected score with the offset of its succession, and without the networks.
double LogitInSuccession(const Corrector& corrector, const Forecast& forecast);

// As the networks read them, with `logit` in the place of the filter's.
Corrector::Inputs ClampedInputs(const Corrector& corrector, const Forecast& forecast, double logit);

// The dimension whose embedding the exercise shares.
int MainDimension(const ResponseCurve& curve);

// What a corrector's networks remember of one student. It takes the forecast of each of their
// answers in turn, at a cost that does not grow. Every call must have the same networks.
class CorrectorState {
 public:
  // If this were the next answer.
  double ExpectedScore(const Corrector& corrector, const Forecast& forecast) const {
    return CorrectorState(*this).Take(corrector, forecast);
  }
  // Moves on by one answer, and returns the score that was expected of it.
  double Take(const Corrector& corrector, const Forecast& forecast);
  // The same without the score, which is quicker.
  void Add(const Corrector& corrector, const Forecast& forecast);

  size_t CountBytes() const { return memory_.size() * sizeof(float); }

 private:
  // Steps each network's LSTM, and calls `use` with the network and the input of its layers.
  void Step(const Corrector& corrector, const Forecast& forecast, const Corrector::Inputs& inputs,
            const auto& use);

  Eigen::VectorXf memory_;  // Each LSTM's output and cell. Empty before the first answer.
};

}  // namespace cogd
