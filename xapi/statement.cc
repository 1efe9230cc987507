#include "xapi/statement.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <absl/time/time.h>
#include <simdjson.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "messages/fields.h"
#include "validation/checks.h"
#include "xapi/plain_text.h"

namespace cogd::xapi {
namespace {

// A part of a statement. A part of one that is absent is absent too.
using Part = simdjson::simdjson_result<simdjson::dom::element>;
using Skipped = v1::SkippedStatements;
using Meaning = decltype(Statement::meaning);

constexpr std::string_view kAnswered = "http://adlnet.gov/expapi/verbs/answered";
constexpr std::string_view kEvaluated = "https://w3id.org/xapi/acrossx/verbs/evaluated";
constexpr std::string_view kVoided = "http://adlnet.gov/expapi/verbs/voided";
constexpr double kRoundingOfScaled = 0.011;

template <typename Value>
std::optional<Value> ValueOf(const Part& part) {
  Value value{};
  return part.get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

std::string_view TextOf(const Part& part) { return ValueOf<std::string_view>(part).value_or(""); }

// In the first language that the text has.
std::string_view WordsOf(const Part& languages) {
  const auto texts = ValueOf<simdjson::dom::object>(languages);
  return texts && texts->size() > 0 ? TextOf(texts->begin().value()) : "";
}

// A UUID of version 8. Stored responses have these ids, so this must never change.
std::string UuidOf(std::string_view bytes) {
  const auto [low, high] = XXH3_128bits(bytes.data(), bytes.size());
  return std::format("{:08x}-{:04x}-8{:03x}-{:04x}-{:012x}", high >> 32U, (high >> 16U) & 0xffffU,
                     high & 0xfffU, 0x8000U | ((low >> 48U) & 0x3fffU), low & 0xffffffffffffU);
}

std::string StudentOf(const Part& actor) {
  if (const auto number = ValueOf<int64_t>(actor["account"]["name"])) return absl::StrCat(*number);
  for (const char* place : {"/account/name", "/mbox_sha1sum", "/openid"}) {
    std::string id(TextOf(actor.at_pointer(place)));
    if (!id.empty()) return id;
  }
  return absl::AsciiStrToLower(absl::StripPrefix(TextOf(actor["mbox"]), "mailto:"));
}

std::string ExerciseOf(std::string_view activity_id) {
  if (activity_id.size() <= kMaxIdBytes) return std::string(activity_id);
  const std::string rest = "#" + UuidOf(activity_id);
  return absl::StrCat(Shortened(activity_id, kMaxIdBytes - rest.size()), rest);
}

std::string QuestionOf(const Part& definition) {
  std::string text(WordsOf(definition["description"]));
  if (text.empty()) text = WordsOf(definition["name"]);
  if (const auto options = ValueOf<simdjson::dom::array>(definition["choices"])) {
    for (const simdjson::dom::element option : *options) {
      absl::StrAppend(&text, "\n", WordsOf(option["description"]));
    }
  }
  return text;
}

std::optional<Skip> ReadScore(const Part& result, v1::Response& response) {
  const std::string& exercise = response.exercise_id();
  const Part score = result["score"];
  const auto raw = ValueOf<double>(score["raw"]);
  const auto most = ValueOf<double>(score["max"]);
  const auto scaled = ValueOf<double>(score["scaled"]);
  const double least = ValueOf<double>(score["min"]).value_or(0);
  if (raw && most) {
    if (*most == least) return SkipOf(Skipped::CAUSE_NO_SCORE, exercise, "it is worth no points");
    const auto is_scaled = [&](double share) {
      return std::abs(share - *scaled) < kRoundingOfScaled;
    };
    if (scaled && !is_scaled(*raw / *most) && !is_scaled((*raw - least) / (*most - least))) {
      return SkipOf(Skipped::CAUSE_INVALID, exercise, "score.raw and score.scaled disagree");
    }
    response.set_score(std::max(*raw - least, 0.0));  // A penalty must not hide a wrong answer.
    response.set_max_score(*most - least);
  } else if (scaled) {
    response.set_score(std::max(*scaled, 0.0));
  } else if (const auto success = ValueOf<bool>(result["success"])) {
    response.set_score(*success ? 1 : 0);
  } else {
    return SkipOf(Skipped::CAUSE_NO_SCORE, exercise);
  }
  return std::nullopt;
}

std::optional<Skip> ReadTime(const Part& statement, v1::Response& response) {
  Part part = statement["timestamp"];
  if (TextOf(part).empty() && ValueOf<double>(part) == std::nullopt) part = statement["stored"];
  if (part.error() != simdjson::SUCCESS || part.is_null()) return std::nullopt;
  absl::Time time;
  for (const std::string_view format : {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d%ET%H:%M:%E*S",
                                        "%Y-%m-%d %H:%M:%E*S%Ez", "%Y-%m-%d %H:%M:%E*S"}) {
    if (!absl::ParseTime(format, TextOf(part), &time, nullptr) || !ToResponseTime("", time).ok()) {
      continue;
    }
    *response.mutable_occurred_at() = ToTimestamp(time);
    return std::nullopt;
  }
  return SkipOf(Skipped::CAUSE_INVALID, response.exercise_id(), "timestamp is not in ISO 8601");
}

Meaning ReadAnswer(const Part& statement) {
  const Part object = statement["object"];
  const Part result = statement["result"];
  const std::string_view kind = TextOf(object["definition"]["interactionType"]);
  const std::string_view object_type = TextOf(object["objectType"]);
  const std::string_view given = TextOf(result["response"]);
  Answer answer;
  v1::Response& response = answer.response;
  response.set_exercise_id(ExerciseOf(TextOf(object["id"])));
  response.set_student_id(StudentOf(statement["actor"]));
  const std::string& exercise = response.exercise_id();
  // These are how Open edX and H5P mark a total.
  if (object_type == "GroupActivity" || kind == "compound") {
    return SkipOf(Skipped::CAUSE_TOTAL, exercise);
  }
  if (exercise.empty() || (!object_type.empty() && object_type != "Activity")) {
    return Skip{Skipped::CAUSE_INVALID, "the object is not an activity with an id"};
  }
  if (response.student_id().empty() || TextOf(statement["actor"]["objectType"]) == "Group") {
    return SkipOf(Skipped::CAUSE_INVALID, exercise, "the actor is not one person with an id");
  }
  if (std::optional<Skip> skip = ReadScore(result, response)) return *skip;
  // Moodle sends every question of a quiz, also those that the student has left out.
  if (ValueOf<bool>(result["completion"]) == false && given.empty() && response.score() == 0) {
    return SkipOf(Skipped::CAUSE_BLANK, exercise);
  }
  if (std::optional<Skip> skip = ReadTime(statement, response)) return *skip;
  if ((kind == "choice" || kind == "true-false") && CheckId("", given).ok()) {
    response.set_choice(given);
  }
  answer.text = QuestionOf(object["definition"]);
  return answer;
}

Meaning MeaningOf(const Part& statement) {
  const std::string_view verb = TextOf(statement["verb"]["id"]);
  if (verb == kAnswered || verb == kEvaluated) return ReadAnswer(statement);
  if (verb.empty()) return Skip{Skipped::CAUSE_INVALID, "the statement has no verb"};
  if (verb != kVoided) return SkipOf(Skipped::CAUSE_NO_ANSWER, verb);
  const std::string_view target = TextOf(statement["object"]["id"]);
  if (CheckId("", target).ok()) return Voiding{absl::AsciiStrToLower(target)};
  return Skip{Skipped::CAUSE_INVALID, "a voiding statement names no statement"};
}

// It leaves out what may differ when a platform sends an answer again, such as `registration`.
// Moodle's first parent is the attempt at the quiz, and H5P has only the duration to tell attempts
// apart.
std::string DeriveId(const Part& statement, const v1::Response& response) {
  const std::string time =
      absl::StrCat(response.occurred_at().seconds(), ".", response.occurred_at().nanos());
  const std::string score = std::format("0x{:a}/0x{:a}", response.score(), response.max_score());
  const std::initializer_list<std::string_view> parts = {
      response.student_id(),
      response.exercise_id(),
      time,
      score,
      TextOf(statement["context"]["contextActivities"]["parent"].at(0)["id"]),
      TextOf(statement["result"]["response"]),
      TextOf(statement["result"]["duration"])};
  return UuidOf(absl::StrJoin(parts, std::string_view("\0", 1)));
}

}  // namespace

Skip SkipOf(Skipped::Cause cause, std::string_view exercise_id, std::string_view fault) {
  return {cause,
          absl::StrCat(Shortened(exercise_id, kMaxIdBytes), fault.empty() ? "" : ": ", fault)};
}

Statement ReadStatement(std::string_view json, std::string_view given_id) {
  constexpr size_t kMaxBytes = 1 << 20;
  thread_local simdjson::dom::parser parser(kMaxBytes);
  Part statement = parser.parse(json.data(), json.size());
  if (statement.error() != simdjson::SUCCESS) {
    return {UuidOf(json), Skip{Skipped::CAUSE_INVALID, json.size() > kMaxBytes
                                                           ? "the statement is larger than 1 MB"
                                                           : "the statement is not JSON"}};
  }
  // A record store's export may wrap each one.
  if (statement["statement"].is_object()) statement = Part(statement["statement"]);
  const std::string_view own_id = TextOf(statement["id"]);
  Statement read{absl::AsciiStrToLower(own_id.empty() ? given_id : own_id), MeaningOf(statement)};
  if (!CheckIdIfAny("", read.id).ok()) {
    return {UuidOf(json), Skip{Skipped::CAUSE_INVALID, "the statement's id is not a UUID"}};
  }
  auto* answer = std::get_if<Answer>(&read.meaning);
  if (read.id.empty())
    read.id = answer != nullptr ? DeriveId(statement, answer->response) : UuidOf(json);
  if (answer != nullptr) answer->response.set_event_id(read.id);
  return read;
}

}  // namespace cogd::xapi
