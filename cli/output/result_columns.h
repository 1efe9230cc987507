#pragma once

#include <absl/time/time.h>

#include "cli/output/table_writer.h"

// How the cells of results are spelled.
namespace cogd {

inline std::string_view SourceName(bool is_given) { return is_given ? "given" : "inferred"; }

// The result points into `text`.
inline Cell CellUnlessEmpty(const std::string& text) {
  return text.empty() ? Cell(kNoValue) : Cell(text);
}

inline Cell CellIf(bool has_value, double value) { return has_value ? value : kNoValue; }

inline std::string_view YesOrNo(bool holds) { return holds ? "yes" : "no"; }

inline std::string TimeText(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone());
}

}  // namespace cogd
