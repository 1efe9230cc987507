#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/course/data_set.h"
#include "model/parameters/model.h"
#include "model/recipe/estimates.h"

// The input of cogd-train, and its output for a model for comparison. Neither is ever stored.
// The decoders throw std::runtime_error, with the cause.
namespace cogd {

struct TrainerInput {
  DataSet data;  // Without the students' ids.
  Queries queries;
  std::optional<Model> start;
};

// `start` is the bytes of the model to start from, or empty.
std::string EncodeTrainerInput(const DataSet& data, const Queries& queries,
                               std::string_view start = {});
TrainerInput DecodeTrainerInput(std::string_view bytes);

std::string EncodeEstimates(const Estimates& estimates);
Estimates DecodeEstimates(std::string_view bytes, const DataSet& data);

}  // namespace cogd
