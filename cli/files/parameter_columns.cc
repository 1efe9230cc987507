#include "cli/files/parameter_columns.h"

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "cli/files/cells.h"
#include "validation/errors.h"
#include "validation/records.h"

namespace cogd {
namespace {

constexpr std::array<std::string_view, kMaxSteps + 1> kStepColumns = {
    "b1",  "b2",  "b3",  "b4",  "b5",  "b6",  "b7",  "b8",  "b9",  "b10", "b11",
    "b12", "b13", "b14", "b15", "b16", "b17", "b18", "b19", "b20", "b21"};

absl::StatusOr<std::optional<double>> NumberIn(const TableReader& row, std::string_view column) {
  if (IsMissing(row[column])) return std::nullopt;
  const std::string& heading = row.headings()[row.PlacesOf(column)[0]];
  // No parameter is in the thousands, so a comma is a decimal one.
  auto number = ParseNumber(heading, absl::StrReplaceAll(row[column], {{",", "."}}));
  return number.ok() ? number : ParseNumber(heading, row[column]);
}

absl::Status CheckWithoutSlopes(bool has_difficulties) {
  if (!has_difficulties) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "there are difficulties but no column a; for the Rasch model, add one with 1 in each row, "
      "and if they are no difficulties, give --ignore-column");
}

}  // namespace

absl::Status FindParameterColumns(const CourseFiles& files, TableReader& file) {
  const Columns names{.aliases = files.aliases, .ignored = files.ignored_columns};
  const auto place_of = [&](std::string_view column) -> std::optional<size_t> {
    const std::vector<size_t> places = names.PlacesOf(column, file.headings());
    return places.empty() || file.IsUsed(places[0]) ? std::nullopt : std::optional(places[0]);
  };
  for (const char* column : {"a", "b", "g"}) {
    const auto alias = files.aliases.find(column);
    if (alias == files.aliases.end() || place_of(column)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("there is no column \"", alias->second, "\" to read as ", column));
  }
  if (place_of("a1") && (place_of("d") || place_of("d1"))) {
    return absl::InvalidArgumentError(
        "the columns a1 and d are slopes and intercepts; write the bank from "
        "coef(model, IRTpars = TRUE, simplify = TRUE)$items");
  }
  const bool has_steps = place_of("b1").has_value();
  const bool has_b = place_of("b") || has_steps;
  const bool has_letters = place_of("a") && has_b;
  // In an export of release 0.2.0, which has a basis, the difficulty is an intercept.
  const bool has_words =
      place_of("discrimination") && (place_of("difficulty") || has_steps) && !place_of("basis");
  if (has_letters && place_of("c") && !place_of("g")) {
    if (place_of("d")) return absl::OkStatus();  // They are the options of a question.
    return absl::InvalidArgumentError(
        "the columns a, b and c may be parameters or a question's options; give --column g=c if c "
        "is the chance of a guess, and otherwise --ignore-column a");
  }
  if (!has_letters && !has_words) return CheckWithoutSlopes(has_b);
  const auto use = [&](std::string_view column, std::string_view heading) {
    const std::optional<size_t> place = place_of(heading);
    return place ? file.UseAs(column, *place) : absl::OkStatus();
  };
  ABSL_RETURN_IF_ERROR(use("a", has_letters ? "a" : "discrimination"));
  ABSL_RETURN_IF_ERROR(use("b", has_letters ? "b" : "difficulty"));
  ABSL_RETURN_IF_ERROR(use("g", place_of("g") ? "g" : "guessing"));
  ABSL_RETURN_IF_ERROR(use("u", "u"));
  for (const std::string_view column : kStepColumns) ABSL_RETURN_IF_ERROR(use(column, column));
  return absl::OkStatus();
}

absl::StatusOr<IrtParameters> ParseParameters(const TableReader& row) {
  IrtParameters parameters;
  if (!row.Has("a")) return parameters;
  for (size_t step = 0; step < kStepColumns.size(); ++step) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<double> value, NumberIn(row, kStepColumns[step]));
    if (!value) continue;
    if (parameters.steps.size() < step) {
      return BadField(kStepColumns[parameters.steps.size()], "is empty, but a later step is not");
    }
    parameters.steps.push_back(*value);
  }
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> a, NumberIn(row, "a"));
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> b, NumberIn(row, "b"));
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> g, NumberIn(row, "g"));
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> u, NumberIn(row, "u"));
  if (b && parameters)
    return BadField("b", "and b1 are both given; keep the difficulty or the steps");
  if (b) parameters.steps = {*b};
  if (!a && !parameters) return parameters;
  if (!a) return BadField("a", "is empty; for the Rasch model, write 1");
  if (!parameters) return BadField("b", "is empty, and so is b1");
  if (u.value_or(1) != 1)
    return BadCell("u", row["u"], "is not 1, and cogd has no upper asymptote");
  parameters.discrimination = *a;
  parameters.guessing = g.value_or(0);
  ABSL_RETURN_IF_ERROR(CheckParameters(parameters));
  return parameters;
}

}  // namespace cogd
