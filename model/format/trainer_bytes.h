#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/course/data_set.h"
#include "model/recipe/estimates.h"

// What goes to cogd-train, and what comes back if it is not a model. Neither is ever stored.
// The decoders throw std::runtime_error, with the cause.
namespace cogd {

struct TrainerInput {
  DataSet data;  // Without the students' ids.
  std::vector<Query> queries;
};

std::string EncodeTrainerInput(const DataSet& data, std::span<const Query> queries);
TrainerInput DecodeTrainerInput(std::string_view bytes);

std::string EncodeEstimates(const Estimates& estimates);
Estimates DecodeEstimates(std::string_view bytes, const DataSet& data);

}  // namespace cogd
