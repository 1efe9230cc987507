#pragma once

#include "cogd/v1/prerequisite.pb.h"
#include "model/parameters/prerequisite_evidence.h"

namespace cogd {

v1::PrerequisiteCheck DescribePrerequisite(const Prerequisite& prerequisite,
                                           const PrerequisiteEvidence& evidence);

}  // namespace cogd
