#pragma once

#include <string>

// This build beside another release, whose program is `other`, on the CSV files in `folder`.
namespace cogd {

void CompareFits(const std::string& folder, const std::string& other);

// A whole job through a server, after the last 1% of the responses were added.
void CompareRetraining(const std::string& folder, const std::string& other);

}  // namespace cogd
