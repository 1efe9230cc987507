#pragma once

#include "model/parameters/model.h"

namespace cogd {

// Clears the statistics of exercises and prerequisites that fewer than five students stand behind,
// since those would tell one student's scores.
void WithholdThinStatistics(Model& model);

}  // namespace cogd
