#pragma once

#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

// Judges each of the data set's prerequisites by the students who answered both of its concepts.
// `model` says which concepts each exercise tests. Only first attempts are used.
EvidenceByPrerequisite WeighPrerequisites(const Model& model, const DataSet& data);

// By dimension of θ, the leaves that a supported prerequisite joins it to, in either direction.
// Prerequisites of chapters are left out, since a chapter's leaves share a part of θ already.
std::vector<std::vector<int>> SupportedLinks(const ConceptTree& tree,
                                             const EvidenceByPrerequisite& prerequisites);

}  // namespace cogd
