#include "cli/report/html.h"

#include <cerrno>
#include <cmath>
#include <format>
#include <fstream>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include "cli/report/style.h"

namespace cogd::html {

std::string Percent(double share) { return absl::StrCat(std::lround(100 * share), "%"); }

std::string NameOf(const Concept& node) {
  if (node.name.empty()) return IdOf(node.id);
  return absl::StrCat("<bdi title=\"", Escaped(node.id), "\">", Escaped(node.name), "</bdi>");
}

std::string Section(std::string_view title, std::string_view explanation, std::string_view body) {
  return absl::StrCat("<section><h2>", title, "</h2><p>", explanation, "</p>", body,
                      "</section>\n");
}

std::string Table(std::span<const std::string> columns, std::string_view rows,
                  std::string_view kind) {
  if (rows.empty()) return "";
  std::string html = std::format(R"(<div class="scroll {}" tabindex="0"><table><thead><tr>)", kind);
  for (const std::string& column : columns) absl::StrAppend(&html, "<th>", column);
  return absl::StrCat(html, "<tbody>\n", rows, "</table></div>");
}

std::string IdOf(std::string_view id) { return absl::StrCat("<bdi>", Escaped(id), "</bdi>"); }

std::string NameOf(const ConceptTree& tree, std::string_view concept_id) {
  const std::optional<int> node = tree.FindNode(concept_id);
  return node ? NameOf(tree.concepts()[*node]) : IdOf(concept_id);
}

std::string Points(double change) {
  const int64_t points = std::lround(100 * change);
  if (points == 0) return "0";
  return points > 0 ? std::format(R"(<span class="rise">+{}</span>)", points)
                    : std::format(R"(<span class="warning">−{}</span>)", -points);
}

std::string Date(int64_t unix_micros) {
  return std::string(absl::StripAsciiWhitespace(
      absl::FormatTime("%e %b %Y", absl::FromUnixMicros(unix_micros), absl::UTCTimeZone())));
}

std::string Page(std::string_view title, std::string_view introduction, std::string_view body) {
  return absl::StrCat(
      R"(<!doctype html><html lang="en"><meta charset="utf-8">)"
      R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">)",
      "<title>", Escaped(title), "</title><style>", kReportStyle, "</style><h1>", Escaped(title),
      "</h1><p>", introduction,
      " Proficiency is the expected score on a typical exercise of a concept.</p>\n", body,
      "</html>\n");
}

absl::Status Write(const std::filesystem::path& path, std::string_view page) {
  if (std::ofstream(path, std::ios::binary) << page << std::flush) return absl::OkStatus();
  return absl::ErrnoToStatus(errno != 0 ? errno : EIO, "cannot write " + path.string());
}

}  // namespace cogd::html
