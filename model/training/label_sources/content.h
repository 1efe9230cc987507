#pragma once

#include <vector>

#include "model/course/data_set.h"
#include "model/course/encodings.h"
#include "model/text/features.h"

namespace cogd {

// Every exercise that a model gets, and what the catalogue says that they and the leaves are about.
struct Content {
  IdIndex exercises;           // The answered ones as in the data set, then the others by id.
  std::vector<Labels> labels;  // By exercise.
  // The documents are the exercises and then the leaves. Each may have no columns.
  Features text;
  Features embeddings;           // The caller's, or else an encoder's.
  Features tuned;                // Those of an encoder that was tuned on the labels.
  std::vector<bool> was_taught;  // By exercise: whether that tuning saw its labels.

  int DocumentOfLeaf(int leaf) const { return exercises.size() + leaf; }
  // Whether the document has a text or an embedding.
  bool Describes(int document) const {
    return !text.rows.Row(document).empty() || !embeddings.rows.Row(document).empty();
  }
};

Content ReadContent(const DataSet& data, const Encodings& encodings = {});

}  // namespace cogd
