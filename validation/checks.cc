#include "validation/checks.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>
#include <absl/time/clock.h>
#include <utf8_validity.h>

#include "validation/answer_identity.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// With all its digits, since 1.0000001 would otherwise be "above 1" and printed as 1.
std::string ExactText(double number) {
  std::array<char, 32> text{};
  return {text.begin(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::general).ptr};
}

absl::Status CheckConcept(const Concept& node) {
  ABSL_RETURN_IF_ERROR(CheckId("concept_id", node.id));
  ABSL_RETURN_IF_ERROR(CheckText("parent_id", node.parent_id, kMaxIdBytes));
  return CheckText("name", node.name, kMaxNameBytes);
}

}  // namespace

absl::Status CheckText(std::string_view field, std::string_view text, size_t max_bytes) {
  if (text.size() > max_bytes) {
    return BadField(field, absl::StrCat("has ", text.size(), " bytes; the limit is ", max_bytes));
  }
  if (absl::StrContains(text, '\0')) return BadField(field, "contains a NUL character");
  if (!utf8_range::IsStructurallyValid(text)) return BadField(field, "is not UTF-8");
  return absl::OkStatus();
}

absl::Status CheckId(std::string_view field, std::string_view id) {
  return id.empty() ? BadField(field, "is empty") : CheckText(field, id, kMaxIdBytes);
}

absl::Status CheckIdIfAny(std::string_view field, std::string_view id) {
  return CheckText(field, id, kMaxIdBytes);
}

absl::Status CheckStudentName(std::string_view student_id, std::string_view name) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", student_id));
  return CheckText("display_name", name, kMaxIdBytes);
}

absl::Status CheckCount(std::string_view field, int64_t count, int64_t limit) {
  if (count <= limit) return absl::OkStatus();
  return BadField(field, absl::StrCat("has ", count, " entries; send at most ", limit, " at once"));
}

absl::Status CheckRange(std::string_view field, int value, int least, int most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return BadField(field, most == std::numeric_limits<int>::max()
                             ? absl::StrCat(value, " is below ", least)
                             : absl::StrCat(value, " is not from ", least, " to ", most));
}

absl::Status CheckNumber(std::string_view field, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return BadField(field, absl::StrCat(ExactText(value), " is not from ", ExactText(least), " to ",
                                      ExactText(most)));
}

absl::Status CheckShare(std::string_view field, double value) {
  if (value >= 0 && value <= 1) return absl::OkStatus();
  return BadField(field,
                  absl::StrCat(ExactText(value), " is not a share from 0 to 1, such as 0.25"));
}

absl::Status CheckScore(double score, double max_score) {
  if (!std::isfinite(max_score) || max_score <= 0) {
    return BadField("max_score", absl::StrCat(ExactText(max_score), " is not a positive number"));
  }
  if (std::isnan(score)) return BadField("score", "is not a number (NaN)");
  if (score < 0) return BadField("score", absl::StrCat(ExactText(score), " is below 0"));
  if (score > max_score) {
    return BadField("score",
                    absl::StrCat(ExactText(score), " is above max_score ", ExactText(max_score),
                                 "; give the exercise's full score as max_score"));
  }
  return absl::OkStatus();
}

absl::Status CheckGroupSize(std::string_view group_id, int64_t student_count) {
  if (student_count <= kMaxGroupSize) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("group \"", group_id, "\" would have ",
                                                 student_count, " students; the limit is ",
                                                 kMaxGroupSize));
}

absl::Status CheckAnswerTime(ResponseTime time) {
  if (!time.is_given) return absl::OkStatus();
  const absl::Time given = absl::FromUnixMicros(time.unix_micros);
  const auto refuse = [given](std::string_view why) {
    return BadField(
        "occurred_at",
        absl::StrCat(absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ ", given, absl::UTCTimeZone()), why));
  };
  constexpr absl::Duration kWidestZone = absl::Hours(14);
  const absl::Duration ahead = given - absl::Now();
  if (ahead > kWidestZone)
    return refuse("is in the future; check the clock and the order of day and month");
  // East of UTC, today's date is ahead until the day starts in UTC.
  if (ahead > absl::Minutes(5) && IsMoment(time)) {
    return refuse(
        "is in the future; it may be a local time, so give its time zone, or check the clock");
  }
  // Clocks count from 1970, 1904, 1900 or earlier. Times that count on from 1970 are left alone,
  // because anonymised logs have them.
  const absl::Duration since_1970 = given - absl::UnixEpoch();
  const bool is_zero_somewhere =
      since_1970 <= kWidestZone && since_1970 % absl::Minutes(30) == absl::ZeroDuration();
  if (since_1970 < -kWidestZone || is_zero_somewhere) {
    return refuse("is the time of a clock that was never set; correct it, or leave it out");
  }
  return absl::OkStatus();
}

absl::Status CheckEvent(const ResponseEvent& event) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("choice", event.choice));
  ABSL_RETURN_IF_ERROR(CheckId("student_id", event.student_id));
  ABSL_RETURN_IF_ERROR(CheckId("exercise_id", event.response.exercise));
  ABSL_RETURN_IF_ERROR(CheckText("event_id", event.event_id, kMaxIdBytes));
  ABSL_RETURN_IF_ERROR(CheckAnswerTime(event.response.time));
  if (event.revision < 0) return BadField("revision", "is negative");
  if (event.revision > 0 && event.event_id.empty()) {
    return BadField("revision", "needs the event_id of the response that it regrades");
  }
  return CheckScore(event.response.score, event.response.max_score);
}

absl::StatusOr<ResponseTime> ToResponseTime(std::string_view field, absl::Time time) {
  const absl::civil_year_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (year < 1 || year > 9999) return BadField(field, "is outside the years 1 to 9999");
  return ResponseTime::Given(absl::ToUnixMicros(time));
}

absl::StatusOr<ConceptTree> BuildTree(std::vector<Concept> concepts,
                                      absl::FunctionRef<std::string(int)> place_of) {
  for (int node = 0; node < std::ssize(concepts); ++node) {
    ABSL_RETURN_IF_ERROR(At(place_of(node), CheckConcept(concepts[node])));
  }
  try {
    return ConceptTree(std::move(concepts));
  } catch (const InvalidTree& fault) {
    return At(place_of(fault.node()), absl::InvalidArgumentError(fault.what()));
  }
}

absl::StatusOr<std::vector<Prerequisite>> CheckPrerequisites(
    const ConceptTree& tree, std::span<const Prerequisite> prerequisites,
    absl::FunctionRef<std::string(int)> place_of) try {
  for (int place = 0; place < std::ssize(prerequisites); ++place) {
    absl::Status status = CheckId("concept_id", prerequisites[place].concept_id);
    status.Update(CheckId("prerequisite_id", prerequisites[place].prerequisite_id));
    if (!status.ok()) return At(place_of(place), status);
  }
  return PrerequisiteGraph(tree, prerequisites).List(tree);
} catch (const InvalidPrerequisite& error) {
  return At(place_of(error.place()), absl::InvalidArgumentError(error.what()));
}

absl::StatusOr<int> NodeNamed(const ConceptTree& tree, std::string_view concept_id) {
  ABSL_RETURN_IF_ERROR(CheckId("concept_id", concept_id));
  if (const std::optional<int> node = tree.FindNode(concept_id)) return *node;
  return absl::InvalidArgumentError(absl::StrCat("concept \"", concept_id, "\" is unknown"));
}

absl::StatusOr<int> LeafForLabel(const ConceptTree& tree, std::string_view concept_id) {
  ABSL_RETURN_IF_ERROR(CheckId("concept_id", concept_id));
  if (const std::optional<int> leaf = tree.FindLeaf(concept_id)) return *leaf;
  return absl::InvalidArgumentError(absl::StrCat(
      "concept \"", concept_id,
      tree.FindNode(concept_id) ? "\" is a chapter; use one of the leaf concepts under it"
                                : "\" is unknown; add it to the course's concepts first"));
}

}  // namespace cogd
