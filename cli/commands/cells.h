#pragma once

#include <string>

#include <absl/strings/str_join.h>

#include "cli/client/client.h"
#include "cogd/v1/diagnosis.pb.h"

// How the parts of replies that several commands print are spelled.
namespace cogd {

inline std::string StateText(const v1::ConceptProficiency& entry) {
  return EnumText(v1::ConceptState_Name(entry.state()), "CONCEPT_STATE_");
}

// For forecasts and the times beside them, where fractions of a second would only be noise.
inline std::string WholeSecondsText(bool is_set, google::protobuf::Timestamp time) {
  time.clear_nanos();
  return is_set ? TimeText(time) : "";
}

inline std::string BlockersText(const v1::ConceptProficiency& entry) {
  return absl::StrJoin(entry.blocking_concept_ids(), ";");
}

template <typename Entries>
std::string ConceptIdsText(const Entries& entries) {
  return absl::StrJoin(entries, ";",
                       [](std::string* out, const auto& each) { *out += each.concept_id(); });
}

}  // namespace cogd
