#pragma once

#include "model/course/data_set.h"
#include "model/parameters/model.h"

// These fill in parts of a trained model's ExerciseStatistics.
namespace cogd {

// Relates each exercise's scores to how its students did on all their other exercises. The model's
// own abilities would not do, because a small concept can bend to fit a wrong key.
void MeasureSlopes(Model& model, const DataSet& data);

// Looks for the time at which each exercise's scores changed most against their predictions. It
// uses each student's first attempt that counts, if that has a time.
void MeasureDrift(Model& model, const DataSet& data);

// Both exercises of a pair are marked. Retired exercises are left out.
void MarkDuplicates(Model& model, const Catalogue& catalogue);

}  // namespace cogd
