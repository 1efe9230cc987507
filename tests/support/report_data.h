#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "tests/support/process.h"

namespace cogd {

// The data in a report's file, up to where a browser would end them. tests/console draws them.
inline nlohmann::json ReportData(const std::string& path) {
  constexpr std::string_view kStart = R"(id="report">)";
  const std::string page = ReadFile(path);
  const size_t start = page.find(kStart) + kStart.size();
  return nlohmann::json::parse(page.substr(start, page.find("</script", start) - start));
}

}  // namespace cogd
