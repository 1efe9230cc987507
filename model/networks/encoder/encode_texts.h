#pragma once

#include <functional>
#include <string_view>

#include "model/networks/tensor/device.h"
#include "model/recipe/encoding_task.h"

namespace cogd {

// Embeds the task's texts, and tunes the encoder in between if the task has a lesson. `report` gets
// the stage and the share of the whole that is done.
EncodingResult EncodeTexts(const EncodingTask& task, Device device,
                           const std::function<void(std::string_view, double)>& report);

}  // namespace cogd
