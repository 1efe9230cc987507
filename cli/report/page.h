#pragma once

#include <filesystem>
#include <string_view>

#include <absl/status/status.h>

#include "cogd/report/v1/report.pb.h"
#include "model/course/concept_tree.h"

namespace cogd {

// These two are made by the build; see cli/CMakeLists.txt.
std::string_view ReportScript();
std::string_view ReportStyle();

// What every report starts with.
report::v1::Report NewReport(std::string_view title, const ConceptTree& tree, double threshold);

// Writes one HTML file with the report's data and the console's views. It loads nothing.
absl::Status WriteReport(const std::filesystem::path& path, const report::v1::Report& report);

}  // namespace cogd
