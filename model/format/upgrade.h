#pragma once

#include <cstdint>
#include <string_view>

#include "model/parameters/model.h"

namespace cogd {

// Reads format 1 or 4, whose fields follow each other without names, into today's model. Only what
// the reading itself needs is checked.
Model UpgradeModel(uint32_t version, std::string_view fields);

// Those formats have no bank. This gives a valid model one that follows from its curves.
void DeriveBank(Model& model);

}  // namespace cogd
