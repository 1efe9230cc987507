#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/course/concept_tree.h"
#include "model/course/prerequisites.h"
#include "validation/response_event.h"

// The checks of cogd's input. The RPCs and the offline commands share them, and so give the same
// error messages.
namespace cogd {

inline constexpr size_t kMaxIdBytes = 256;
inline constexpr size_t kMaxNameBytes = 1024;
inline constexpr size_t kMaxImportSourceBytes = 4096;
inline constexpr int kMaxBatchRows = 10'000;  // Responses, label updates or pairs in a request.
inline constexpr int kMaxBatchIds = 1000;     // Students or exercises in a request, or on a page.
inline constexpr int kMaxHistoryPoints = 200;
inline constexpr int kMaxGroupSize = 10'000;
inline constexpr int kMaxExplainedAnswers = 100;

absl::Status CheckText(std::string_view field, std::string_view text, size_t max_bytes);
absl::Status CheckId(std::string_view field, std::string_view id);
absl::Status CheckIdIfAny(std::string_view field, std::string_view id);
absl::Status CheckStudentName(std::string_view student_id, std::string_view name);
absl::Status CheckCount(std::string_view field, int64_t count, int64_t limit);
// A `most` of the largest int means that there is no upper limit.
absl::Status CheckRange(std::string_view field, int value, int least, int most);
absl::Status CheckNumber(std::string_view field, double value, double least, double most);
absl::Status CheckShare(std::string_view field, double value);
absl::Status CheckScore(double score, double max_score);
absl::Status CheckGroupSize(std::string_view group_id, int64_t student_count);
// Refuses a time at which nobody can have answered: one in the future, or that of an unset clock.
absl::Status CheckAnswerTime(ResponseTime time);
absl::Status CheckEvent(const ResponseEvent& event);

// Converts a time that the caller gave, which must be within the years 1 to 9999.
absl::StatusOr<ResponseTime> ToResponseTime(std::string_view field, absl::Time time);

// `place_of` says where the concept with a given index came from.
absl::StatusOr<ConceptTree> BuildTree(std::vector<Concept> concepts,
                                      absl::FunctionRef<std::string(int)> place_of);

// Returns the prerequisites each once and in the tree's order, if they fit the tree.
absl::StatusOr<std::vector<Prerequisite>> CheckPrerequisites(
    const ConceptTree& tree, std::span<const Prerequisite> prerequisites,
    absl::FunctionRef<std::string(int)> place_of);

// Finds a leaf or a chapter by its id.
absl::StatusOr<int> NodeNamed(const ConceptTree& tree, std::string_view concept_id);
// Finds the leaf that a label names.
absl::StatusOr<int> LeafForLabel(const ConceptTree& tree, std::string_view concept_id);

}  // namespace cogd
