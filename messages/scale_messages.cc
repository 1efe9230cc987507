#include "messages/scale_messages.h"

#include <algorithm>
#include <vector>

#include "messages/fields.h"

namespace cogd {
namespace {

constexpr int kMaxLevels = 20;

absl::Status AddLevel(const v1::Level& message, std::vector<Level>& levels) {
  ABSL_RETURN_IF_ERROR(CheckId("name", message.name()));
  if (std::ranges::count(levels, message.name(), &Level::name) > 0) {
    return BadField("name",
                    absl::StrCat("\"", message.name(), "\" is that of an earlier level too"));
  }
  Level level{message.name()};
  if (message.has_cut_score()) {
    ABSL_RETURN_IF_ERROR(CheckScaledScore("cut_score", message.cut_score()));
    level.cut_score = message.cut_score();
  } else if (!levels.empty()) {
    return BadField("cut_score", absl::StrCat("of \"", level.name,
                                              "\" is missing; only the lowest level may lack one"));
  }
  if (!levels.empty() && level.cut_score <= levels.back().cut_score) {
    return BadField("cut_score",
                    absl::StrCat("of \"", level.name, "\" must be above that of \"",
                                 levels.back().name, "\"; give the lowest level first"));
  }
  levels.push_back(std::move(level));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckScaledScore(std::string_view field, double score) {
  constexpr double kMaxSize = 1e9;
  return CheckNumber(field, score, -kMaxSize, kMaxSize);
}

v1::ReportingScale ScaleMessage(const ReportingScale& reporting) {
  v1::ReportingScale message;
  message.set_origin(reporting.scale.origin);
  message.set_unit(reporting.scale.unit);
  for (const auto& [name, cut_score] : reporting.levels) {
    v1::Level& level = *message.add_levels();
    level.set_name(name);
    if (cut_score != Level::kNoCut) level.set_cut_score(cut_score);
  }
  return message;
}

absl::StatusOr<ReportingScale> WithChanges(ReportingScale reporting,
                                           const v1::ReportingScale& message) {
  if (message.has_origin()) reporting.scale.origin = message.origin();
  if (message.has_unit()) reporting.scale.unit = message.unit();
  ABSL_RETURN_IF_ERROR(CheckScaledScore("origin", reporting.scale.origin));
  ABSL_RETURN_IF_ERROR(CheckNumber("unit", reporting.scale.unit, 1e-6, 1e6));
  ABSL_RETURN_IF_ERROR(CheckCount("levels", message.levels_size(), kMaxLevels));
  if (!message.levels().empty()) reporting.levels.clear();
  for (int i = 0; i < message.levels_size(); ++i) {
    ABSL_RETURN_IF_ERROR(At("levels", i, AddLevel(message.levels(i), reporting.levels)));
  }
  if (reporting.levels.empty()) return reporting;
  if (reporting.levels.back().cut_score == Level::kNoCut) {
    return BadField("levels", "has only one level, and that has no cut score");
  }
  if (const std::vector<Level> all = reporting.AllLevels();
      std::ranges::count(all, all[0].name, &Level::name) > 1) {
    return BadField("levels", absl::StrCat("has \"", all[0].name, "\" above the lowest cut score"));
  }
  return reporting;
}

}  // namespace cogd
