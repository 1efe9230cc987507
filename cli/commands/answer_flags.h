#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"

// Reads the flags that describe a test.
namespace cogd {

// Each is EXERCISE=SCORE[@TIME].
absl::Status ParseAnswers(const std::vector<std::string>& texts,
                          google::protobuf::RepeatedPtrField<v1::Answer>& answers);
// CONCEPT=MIN:MAX
absl::Status ParseQuota(std::string_view text, v1::Quota& quota);
// NAME[=CUT]
absl::Status ParseLevel(std::string_view text, v1::Level& level);

}  // namespace cogd
