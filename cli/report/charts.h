#pragma once

#include <span>
#include <string>
#include <utility>

#include "model/parameters/training_record.h"
#include "model/student/history.h"

// The report's plots, as inline SVG.
namespace cogd {

std::string CalibrationPlot(std::span<const CalibrationBin> bins);
// Each point is an ability and the information there.
std::string InformationPlot(std::span<const std::pair<double, double>> points);
std::string TrainingCurve(std::span<const double> losses);
// Draws the proficiency at `place` in each point's diagnosis, with its interval as a band and the
// mastery threshold as a line. The axis is time if every point has one, and otherwise responses.
std::string HistoryPlot(std::span<const HistoryPoint> history, size_t place, double threshold);

}  // namespace cogd
