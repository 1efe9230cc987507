#include "cli/output/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <iostream>

#include <indicators/progress_bar.hpp>

namespace cogd {

namespace option = indicators::option;

ProgressBar::ProgressBar()
    : bar_(std::make_unique<indicators::ProgressBar>(
          option::BarWidth(40), option::Stream(std::cerr), option::ShowPercentage(true))),
      is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_line_open_) std::cerr << '\n';
}

void ProgressBar::Show(std::string_view stage, double done) {
  if (!is_terminal_ && stage == stage_) return;
  stage_ = stage;
  widest_ = std::max(widest_, stage.size());
  bar_->set_option(option::PostfixText(std::format("{:{}}", stage, widest_)));
  bar_->set_progress(static_cast<size_t>(100 * done));
  // A full bar ends its own line.
  is_line_open_ = !bar_->is_completed();
  if (is_line_open_ && !is_terminal_) {
    std::cerr << '\n';
    is_line_open_ = false;
  }
}

}  // namespace cogd
