#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/responses/responses.h"

// Lists responses, and the changes to them, page by page.
namespace cogd::storage {

struct ResponseQuery {
  ResponseFilter filter;
  bool with_voided = false;
  AsOf start;
  AsOf end;                 // Not included.
  bool is_by_time = false;  // Otherwise by student, and each student's earliest first.
  std::optional<std::vector<std::string>> student_ids;  // If given, nobody else's.
};

// Where a response stands in one of the lists. The default is before all.
struct ListPlace {
  int64_t number = 0;  // Its time, or its watermark.
  std::string id;      // Its own id, followed in a list of responses by its student's.
};

struct ListedResponse {
  StoredEvent stored;
  std::string id;
  ListPlace place;
};

struct ResponseList {
  std::vector<ListedResponse> responses;
  int64_t watermark;
};

absl::StatusOr<ResponseList> ListResponses(Database& database, std::string_view course_id,
                                           const ResponseQuery& query, const ListPlace& after,
                                           int limit);

struct ResponseChange {
  enum class Kind : uint8_t { kRecorded, kRegraded, kVoided, kErased };

  Kind kind;
  ListedResponse response;  // If it is erased, `stored` is empty.

  int64_t watermark() const { return response.place.number; }
};

struct ChangeList {
  std::vector<ResponseChange> changes;
  int64_t watermark;  // The course's. With fewer changes than the limit, none up to it is missing.
};

// Each response's latest change, if that is after the watermark `since`, in the order of the
// watermarks. FAILED_PRECONDITION if the course has not reached `since`, or has lost that write.
absl::StatusOr<ChangeList> ListChanges(Database& database, std::string_view course_id,
                                       int64_t since, const ListPlace& after, int limit);

}  // namespace cogd::storage
