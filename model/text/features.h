#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/course/sparse_rows.h"

namespace cogd {

// A row of length 1 for each document, so that a dot product is a cosine. The row is empty if
// nothing is known of the document.
struct Features {
  SparseRows rows;
  int column_count = 0;
};

// TF-IDF of the runs of 3 to 5 letters in each word, and of the runs of 1 to 3 tokens, in which all
// numbers are alike. A run that only one text has is left out, since it links that text to nothing.
Features TextFeatures(std::span<const std::string_view> texts);

// Embeddings of one length, or empty. Their mean is removed, because models differ widely in how
// alike they make unrelated texts.
Features EmbeddingFeatures(std::span<const std::span<const float>> embeddings);

// Scales a row to the given length, unless it is all zeros.
void SetLength(std::span<Entry> row, float length);

}  // namespace cogd
