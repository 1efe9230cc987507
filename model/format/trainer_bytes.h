#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "model/course/data_set.h"
#include "model/course/encodings.h"
#include "model/parameters/model.h"
#include "model/recipe/encoding_task.h"
#include "model/recipe/estimates.h"
#include "model/recipe/recipe.h"

// The input of cogd-train, and its outputs other than a model. None is ever stored.
// The readers throw std::runtime_error, with the cause.
namespace cogd {

// What to train and where, in the words of the command line.
struct TrainingChoices {
  std::string device = "auto";
  int64_t seed = 0;
  std::string model{kDefaultModel};
  std::string ablation{kNoAblation};
  bool only_predicts = false;

  bool operator==(const TrainingChoices&) const = default;
};

struct TrainerInput {
  TrainingChoices choices;
  DataSet data;  // Without the students' ids.
  Queries queries;
  std::optional<Model> start;
  Encodings encodings;
};

// `start` is the bytes of the model to start from, or empty.
void WriteTrainerInput(std::ostream& out, const DataSet& data, const Queries& queries = {},
                       const TrainingChoices& choices = {}, std::string_view start = {},
                       const Encodings& encodings = {});
TrainerInput ReadTrainerInput(std::istream& in);

void WriteEncodingTask(std::ostream& out, const EncodingTask& task);
EncodingTask ReadEncodingTask(std::istream& in);
std::string EncodeEncodingResult(const EncodingResult& result);
EncodingResult DecodeEncodingResult(std::string_view bytes);

std::string EncodeEstimates(const Estimates& estimates);
Estimates DecodeEstimates(std::string_view bytes, const DataSet& data);

}  // namespace cogd
