#include "model/student/correction.h"

#include "model/likelihood/logistic.h"

namespace cogd {

double CorrectedScore(const Corrector& /*corrector*/, const Forecast& forecast) {
  return Sigmoid(ModeratedLogit(forecast.logit));
}

}  // namespace cogd
