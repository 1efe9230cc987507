#pragma once

#include <cstdint>

#include "model/parameters/model.h"

namespace cogd {

// The model that a course took over from another, adapted to the course's present tree and labels.
struct EarlierTerm {
  Model model;
  int64_t answer_count;  // Of that term.
};

// Adds what the earlier term knew to a model that was trained on this term's `answer_count`
// answers.
//
// The population and the rates are those of the earlier term, until this one has half as many
// answers. An exercise's difficulty is the mean of the two terms', weighed by their answers to it.
// The exercises of `model` keep their numbers.
void PoolTerms(const EarlierTerm& earlier, int64_t answer_count, Model& model);

}  // namespace cogd
