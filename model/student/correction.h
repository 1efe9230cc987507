#pragma once

#include <Eigen/Core>

#include "model/parameters/dynamics.h"
#include "model/student/filter.h"

namespace cogd {

double CorrectedScore(const Corrector& corrector, const Forecast& forecast);

}  // namespace cogd
