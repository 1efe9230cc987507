#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "cogd/v1/platform.pb.h"
#include "cogd/v1/response.pb.h"

// What one xAPI statement means to cogd.
namespace cogd::xapi {

struct Answer {
  v1::Response response;  // Not yet checked.
  std::string text;       // The question and its options, as they were sent.
};

struct Voiding {
  std::string statement_id;
};

struct Skip {
  v1::SkippedStatements::Cause cause;
  std::string example;  // It names no student, so an erasure has nothing to find in it.
};

struct Statement {
  std::string id;
  std::variant<Skip, Answer, Voiding> meaning;
};

// `given_id` serves if the statement has no id of its own.
Statement ReadStatement(std::string_view json, std::string_view given_id = "");

// For an answer that is not stored.
Skip SkipOf(v1::SkippedStatements::Cause cause, std::string_view exercise_id,
            std::string_view fault = "");

}  // namespace cogd::xapi
