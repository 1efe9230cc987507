#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "model/parameters/training_record.h"

namespace cogd {

// Runs a stage that the model can do without. If it throws, it is added to `left_out`, so `work`
// must change nothing until it has succeeded.
template <typename Work>
void RunOptionalStage(std::string_view stage, std::vector<LeftOutStage>& left_out,
                      const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    // LibTorch's messages go on with a backtrace.
    const std::string_view cause = error.what();
    left_out.push_back({std::string(stage), std::string(cause.substr(0, cause.find('\n')))});
  }
}

}  // namespace cogd
