#include "cli/report/page.h"

#include <cerrno>
#include <fstream>
#include <string>

#include <absl/status/status_macros.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/util/json_util.h>

namespace cogd {

report::v1::Report NewReport(std::string_view title, const ConceptTree& tree, double threshold) {
  report::v1::Report report;
  report.set_title(title);
  report.set_mastery_threshold(threshold);
  for (const Concept& node : tree.concepts()) {
    v1::Concept& message = *report.add_concepts();
    message.set_concept_id(node.id);
    message.set_parent_id(node.parent_id);
    message.set_name(node.name);
  }
  return report;
}

absl::Status WriteReport(const std::filesystem::path& path, const report::v1::Report& report) {
  std::string json;
  ABSL_RETURN_IF_ERROR(google::protobuf::util::MessageToJsonString(report, &json));
  std::ofstream page(path, std::ios::binary);
  page << R"(<!doctype html><html lang="en"><meta charset="utf-8"><title>cogd</title>)"
          R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
          R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
          R"(script-src 'unsafe-inline'; style-src 'unsafe-inline'; )"
          R"(require-trusted-types-for 'script'">)"
       << "<style>" << ReportStyle()
       << "</style>\n"
       // Without this sign, no text of a user's can end the element.
       << R"(<script type="application/json" id="report">)"
       << absl::StrReplaceAll(json, {{"<", R"(\u003c)"}}) << "</script>\n"
       << R"(<script type="module">)" << ReportScript() << "</script>\n"
       << "<body><noscript>This report needs JavaScript. Open it in a browser.</noscript>\n"
       << std::flush;
  if (page) return absl::OkStatus();
  return absl::ErrnoToStatus(errno != 0 ? errno : EIO, "cannot write " + path.string());
}

}  // namespace cogd
