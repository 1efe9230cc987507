#pragma once

#include <span>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

// Which students choose which option of an exercise, and what that says about its key.
namespace cogd {

// Sets the `options` of the exercises of a model that was trained on `data`, from each student's
// first choice. No option or group of ability that it reports has fewer than five students.
void MeasureOptions(const DataSet& data, Model& model);

// How many standard errors the option's correlation with ability lies above 0.
double PreferenceOf(const OptionStatistics& option);
// Whether it is a distractor that strong students clearly prefer.
bool IsSuspect(const OptionStatistics& option);

// These return null if there is no such option.
const OptionStatistics* ClearestSuspect(std::span<const OptionStatistics> options);
const OptionStatistics* LikelyKey(std::span<const OptionStatistics> options);

}  // namespace cogd
