#include "cli/report/charts.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <string_view>

#include <absl/time/time.h>

namespace cogd {
namespace {

constexpr double kLeft = 56;
constexpr double kRight = 388;
constexpr double kTop = 10;
constexpr double kBottom = 210;
constexpr int kGridSteps = 4;

struct Axis {
  double from;
  double to;
  std::string_view title;
  // For an axis of seconds since 1970, how to write them. Otherwise it is empty.
  std::string_view time_format;

  std::string Label(double value) const {
    if (time_format.empty()) return std::format("{:.{}g}", value, value < 1000 ? 3 : 9);
    return absl::FormatTime(time_format, absl::UnixEpoch() + absl::Seconds(value),
                            absl::UTCTimeZone());
  }
  double ShareOf(double value) const { return (value - from) / (to - from); }
};

struct Plot {
  Axis across;
  Axis up;

  double X(double value) const { return std::lerp(kLeft, kRight, across.ShareOf(value)); }
  double Y(double value) const { return std::lerp(kBottom, kTop, up.ShareOf(value)); }

  std::string Around(std::string_view marks) const {
    std::string svg = std::format(
        R"(<svg viewBox="0 0 416 252" role="img" aria-label="{0} by {1}">)"
        R"svg(<text transform="translate(12 110) rotate(-90)">{0}</text><text x="222" y="246">{1}</text>)svg",
        up.title, across.title);
    for (int step = 0; step <= kGridSteps; ++step) {
      const double x = std::lerp(across.from, across.to, 1.0 * step / kGridSteps);
      const double y = std::lerp(up.from, up.to, 1.0 * step / kGridSteps);
      svg += std::format(R"(<path class="grid" d="M{:.1f} {}V{}M{} {:.1f}H{}"/>)"
                         R"(<text x="{:.1f}" y="226">{}</text><text x="37" y="{:.1f}">{}</text>)",
                         X(x), kTop, kBottom, kLeft, Y(y), kRight, X(x), across.Label(x), Y(y) + 4,
                         up.Label(y));
    }
    return svg.append(marks).append("</svg>");
  }
};

// The least length of an axis that covers `length` and has grid lines at multiples of `step`.
double RoundLength(double length, double step) {
  return std::max(1.0, std::ceil(length / (kGridSteps * step))) * kGridSteps * step;
}

double SecondsOf(const HistoryPoint& point) {
  return 1e-6 * static_cast<double>(point.time.value_or(0));
}

Axis HistoryAxis(std::span<const HistoryPoint> history) {
  constexpr double kDay = 86'400;
  const double first = SecondsOf(history.front());
  const double last = SecondsOf(history.back());
  const auto has_time = [](const HistoryPoint& point) { return point.time.has_value(); };
  if (!std::ranges::all_of(history, has_time) || last - first < 60 * kGridSteps) {
    return {0, RoundLength(history.back().attempts, 1), "Responses"};
  }
  if (last - first < kDay) return {first, last, "Time (UTC)", "%H:%M"};
  if (last - first < kGridSteps * kDay) return {first, last, "Time (UTC)", "%a %H:%M"};
  return {first, last, "Date", last - first < 365 * kDay ? "%e %b" : "%b %Y"};
}

}  // namespace

std::string CalibrationPlot(std::span<const CalibrationBin> bins) {
  const Plot plot{{0, 1, "Predicted score"}, {0, 1, "Real score"}};
  std::string marks =
      std::format(R"(<path class="ideal" d="M{} {}L{} {}"/>)", kLeft, kBottom, kRight, kTop);
  for (const CalibrationBin& bin : bins) {
    if (bin.answers == 0) continue;
    marks +=
        std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"><title>{} answers</title></circle>)",
                    plot.X(bin.predicted), plot.Y(bin.observed), bin.answers);
  }
  return plot.Around(marks);
}

std::string InformationPlot(std::span<const std::pair<double, double>> points) {
  if (points.empty()) return "";
  const Plot plot{{points.front().first, points.back().first, "Ability"},
                  {0, RoundLength(std::ranges::max(std::views::values(points)), 1), "Information"}};
  std::string line;
  for (const auto& [ability, information] : points) {
    line += std::format("{:.1f},{:.1f} ", plot.X(ability), plot.Y(information));
  }
  return plot.Around(std::format(R"(<polyline points="{}"/>)", line));
}

std::string TrainingCurve(std::span<const double> losses) {
  if (losses.empty()) return "";
  // Both axes end where the grid gets round numbers.
  constexpr double kLossStep = 0.01;
  const auto [lowest, highest] = std::ranges::minmax(losses);
  const double bottom = std::floor(lowest / kLossStep) * kLossStep;
  const Plot plot{{1, 1 + RoundLength(static_cast<double>(losses.size()) - 1, 1), "Iteration"},
                  {bottom, bottom + RoundLength(highest - bottom, kLossStep), "Log loss"}};
  std::string points;
  double iteration = 0;
  for (const double loss : losses) {
    points += std::format("{:.1f},{:.1f} ", plot.X(++iteration), plot.Y(loss));
  }
  return plot.Around(std::format(R"(<polyline points="{}"/>)", points));
}

std::string HistoryPlot(std::span<const HistoryPoint> history, size_t place, double threshold) {
  if (history.empty()) return "";
  const Plot plot{HistoryAxis(history), {0, 1, "Proficiency"}};
  const auto x_of = [&](const HistoryPoint& point) {
    return plot.X(plot.across.time_format.empty() ? point.attempts : SecondsOf(point));
  };
  const auto vertex = [&](const HistoryPoint& point, double Proficiency::* field) {
    return std::format("{:.1f},{:.1f} ", x_of(point), plot.Y(point.diagnosis[place].*field));
  };
  std::string band;
  std::string line;
  for (const HistoryPoint& point : history) {
    band += vertex(point, &Proficiency::upper);
    line += vertex(point, &Proficiency::expected);
  }
  for (const HistoryPoint& point : std::views::reverse(history)) {
    band += vertex(point, &Proficiency::lower);
  }
  return plot.Around(std::format(
      R"(<polygon points="{}"/><path class="ideal" d="M{} {:.1f}H{}"/><polyline points="{}"/>)"
      R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)",
      band, kLeft, plot.Y(threshold), kRight, line, x_of(history.back()),
      plot.Y(history.back().diagnosis[place].expected)));
}

}  // namespace cogd
