#pragma once

#include <string>
#include <string_view>

#include "model/parameters/model.h"

namespace cogd {

// The stored form of a model, specified in schema.h and docs/storage.md. Every later release must
// read it.
std::string EncodeModel(const Model& model);

// Throws std::runtime_error, with the cause, for bytes that are not a whole and finite model.
Model DecodeModel(std::string_view bytes);

}  // namespace cogd
