#pragma once

#include <cstdint>
#include <map>

#include "model/course/prerequisites.h"

namespace cogd {

// The scores of the students who answered both a concept and its prerequisite.
struct PrerequisiteEvidence {
  enum class Verdict : uint8_t { kUnknown, kSupported, kUnrelated, kReversed };

  Verdict verdict = Verdict::kUnknown;
  int64_t students = 0;
  double concept_score = 0;
  double prerequisite_score = 0;
  double correlation = 0;

  bool IsContradiction() const {
    return verdict == Verdict::kUnrelated || verdict == Verdict::kReversed;
  }
  bool operator==(const PrerequisiteEvidence&) const = default;
};

using EvidenceByPrerequisite = std::map<Prerequisite, PrerequisiteEvidence>;

}  // namespace cogd
