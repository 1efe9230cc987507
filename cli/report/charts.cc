#include "cli/report/charts.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <string_view>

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

  double ShareOf(double value) const { return (value - from) / (to - from); }
};

struct Plot {
  Axis across;
  Axis up;

  double X(double value) const { return std::lerp(kLeft, kRight, across.ShareOf(value)); }
  double Y(double value) const { return std::lerp(kBottom, kTop, up.ShareOf(value)); }

  std::string Around(std::string_view marks) const {
    std::string svg = std::format(
        R"(<svg viewBox="0 0 404 252" role="img" aria-label="{0} by {1}">)"
        R"svg(<text transform="translate(12 110) rotate(-90)">{0}</text><text x="222" y="246">{1}</text>)svg",
        up.title, across.title);
    for (int step = 0; step <= kGridSteps; ++step) {
      const double x = std::lerp(across.from, across.to, 1.0 * step / kGridSteps);
      const double y = std::lerp(up.from, up.to, 1.0 * step / kGridSteps);
      svg += std::format(
          R"(<path class="grid" d="M{:.1f} {}V{}M{} {:.1f}H{}"/>)"
          R"(<text x="{:.1f}" y="226">{:.3g}</text><text x="37" y="{:.1f}">{:.3g}</text>)",
          X(x), kTop, kBottom, kLeft, Y(y), kRight, X(x), x, Y(y) + 4, y);
    }
    return svg.append(marks).append("</svg>");
  }
};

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

std::string TrainingCurve(std::span<const double> losses) {
  if (losses.empty()) return "";
  // Both axes end where the grid gets round numbers.
  constexpr double kLossStep = 0.01;
  const auto [lowest, highest] = std::ranges::minmax(losses);
  const double bottom = std::floor(lowest / kLossStep) * kLossStep;
  const auto span = [](double length, double step) {
    return std::max(1.0, std::ceil(length / (kGridSteps * step))) * kGridSteps * step;
  };
  const Plot plot{{1, 1 + span(static_cast<double>(losses.size()) - 1, 1), "Iteration"},
                  {bottom, bottom + span(highest - bottom, kLossStep), "Log loss"}};
  std::string points;
  double iteration = 0;
  for (const double loss : losses) {
    points += std::format("{:.1f},{:.1f} ", plot.X(++iteration), plot.Y(loss));
  }
  return plot.Around(std::format(R"(<polyline points="{}"/>)", points));
}

}  // namespace cogd
