#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

// Remembers what imports have replaced in the catalogue, item by item, and puts it back. An item is
// the tree, the prerequisites, an exercise's labels, or one field of its record. The transaction
// must have locked the course.
namespace cogd::storage {

enum class CatalogPart : uint8_t {
  kConcepts,
  kPrerequisites,
  kLabels,
  kRecord,  // That an exercise has one at all.
  kText,
  kUrl,
  kStatus,
  kChoices,
  kExpectedScore,
  kEmbedding,
  kParameters,
};

// The items of one part that a write names. The tree and the prerequisites have the empty id.
struct WrittenItems {
  std::vector<std::string_view> changed;
  std::vector<std::string_view> unchanged;

  void Add(std::string_view id, bool is_changed) {
    (is_changed ? changed : unchanged).push_back(id);
  }
};

// Call this before the write. With an `import_id` of 0, no undo touches these items any more.
absl::Status NoteWrite(Transaction& transaction, const Course& course, int64_t import_id,
                       CatalogPart part, const WrittenItems& items);

struct RestoredCounts {
  int64_t all = 0;
  int64_t own = 0;  // The others are of imports that were undone while later ones still stood.
  bool has_changed = false;  // An item may also have been restored only in part.
};

// Restores every item that no remaining write has sent. The tree stays while later labels or
// prerequisites need it.
absl::StatusOr<RestoredCounts> TakeBackCatalogChanges(Transaction& transaction, int64_t course_key,
                                                      int64_t import_id);

}  // namespace cogd::storage
