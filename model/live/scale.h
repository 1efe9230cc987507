#pragma once

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

// Sets the scales of `next`, which was trained on `data`, so that proficiency and overall scores
// mean what they meant under `previous`. Their trees may differ. A concept's reference follows its
// exercises while they have few answers, and then holds. `is_warm` says that `next` started from
// `previous`.
void KeepScale(const Model& previous, Model& next, const DataSet& data, bool is_warm);

}  // namespace cogd
