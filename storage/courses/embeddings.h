#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "storage/postgres/sql.h"

// How the concepts and the exercises store their embeddings.
namespace cogd::storage {

using StoredEmbedding = std::optional<pqxx::bytes>;

StoredEmbedding ToStored(std::span<const float> embedding);
std::vector<float> ToEmbedding(const StoredEmbedding& stored);

// FAILED_PRECONDITION unless all of the course's embeddings have one length. Call it after a write,
// under the course's lock.
absl::Status CheckOneEmbeddingLength(Transaction& transaction, int64_t course_key);

}  // namespace cogd::storage
