#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace indicators {
class ProgressBar;
}  // namespace indicators

namespace cogd {

// Shows progress on standard error: as one moving bar on a terminal, and in a log as a bar on a
// line of its own for each stage.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  // `done` is from 0 to 1.
  void Show(std::string_view stage, double done);

 private:
  std::unique_ptr<indicators::ProgressBar> bar_;
  bool is_terminal_;
  bool is_line_open_ = false;
  std::string stage_;
  size_t widest_ = 1;  // Each stage is padded to cover those before it.
};

}  // namespace cogd
