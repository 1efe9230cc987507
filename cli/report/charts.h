#pragma once

#include <span>
#include <string>

#include "model/parameters/training_record.h"

// The report's plots, as inline SVG.
namespace cogd {

std::string CalibrationPlot(std::span<const CalibrationBin> bins);
std::string TrainingCurve(std::span<const double> losses);

}  // namespace cogd
