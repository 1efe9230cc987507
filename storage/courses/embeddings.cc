#include "storage/courses/embeddings.h"

#include <algorithm>
#include <cstddef>

#include <absl/strings/str_cat.h>

namespace cogd::storage {

StoredEmbedding ToStored(std::span<const float> embedding) {
  if (embedding.empty()) return std::nullopt;
  const std::span<const std::byte> bytes = std::as_bytes(embedding);
  return pqxx::bytes(bytes.begin(), bytes.end());
}

std::vector<float> ToEmbedding(const StoredEmbedding& stored) {
  if (!stored) return {};
  std::vector<float> embedding(stored->size() / sizeof(float));
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(embedding));
  std::copy_n(stored->begin(), bytes.size(), bytes.begin());
  return embedding;
}

absl::Status CheckOneEmbeddingLength(Transaction& transaction, int64_t course_key) {
  const auto [least, most] = Run(transaction, R"sql(
      SELECT coalesce(min(smallest), 0), coalesce(max(largest), 0) FROM (
          SELECT min(octet_length(embedding)), max(octet_length(embedding))
          FROM exercises WHERE course_key = $1 AND embedding IS NOT NULL
          UNION ALL
          SELECT min(octet_length(embedding)), max(octet_length(embedding))
          FROM concepts WHERE course_key = $1) AS sizes (smallest, largest))sql",
                                 course_key)
                                 .one_row()
                                 .as<size_t, size_t>();
  if (least == most) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the course would have embeddings of both ", least / sizeof(float), " and ",
      most / sizeof(float),
      " numbers; to change their length, first clear those of all its exercises and concepts"));
}

}  // namespace cogd::storage
