#include "model/networks/encoder/encode_texts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include <torch/types.h>
#include <torch/utils.h>

#include "model/networks/encoder/bert.h"
#include "model/networks/encoder/tuning.h"

namespace cogd {
namespace {

// [texts, width], on the encoder's device.
torch::Tensor EmbedAll(const Bert& bert, std::span<const float> adapter, const EncodingTask& task,
                       std::span<const int> texts, const std::function<void(double)>& report) {
  if (texts.empty()) return torch::empty({0, 0});
  const torch::NoGradGuard no_gradients;
  const Bert fixed = bert.ForInference(adapter);
  // On a CPU, a batch's activations should stay in the cache.
  const size_t max_tokens = bert.device().is_cuda() ? 1 << 17 : 1 << 10;
  std::vector<int64_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  const auto length_of = [&](int64_t place) { return task.texts[texts[place]].size(); };
  std::ranges::stable_sort(order, std::greater(), length_of);
  double total = 0;
  for (const int64_t place : order) total += static_cast<double>(length_of(place));

  std::vector<torch::Tensor> parts;
  double done = 0;
  for (std::span<const int64_t> rest = order; !rest.empty();) {
    report(done / total);
    const size_t count = std::clamp<size_t>(max_tokens / length_of(rest.front()), 1, rest.size());
    std::vector<std::span<const int32_t>> batch;
    for (const int64_t place : rest.first(count)) {
      done += static_cast<double>(batch.emplace_back(task.texts[texts[place]]).size());
    }
    parts.push_back(fixed.Embed(batch));
    rest = rest.subspan(count);
  }
  return torch::cat(parts).index_select(0, torch::tensor(order).argsort().to(bert.device()));
}

std::vector<std::vector<float>> ToEmbeddings(const torch::Tensor& matrix) {
  if (!matrix.isfinite().all().item<bool>()) {
    throw std::runtime_error("the encoder gave numbers that are not finite");
  }
  const torch::Tensor values = matrix.cpu().contiguous();
  std::vector<std::vector<float>> rows;
  for (const float* row = values.data_ptr<float>(); std::ssize(rows) < values.size(0);
       row += values.size(1)) {
    rows.emplace_back(row, row + values.size(1));
  }
  return rows;
}

}  // namespace

EncodingResult EncodeTexts(const EncodingTask& task, Device device,
                           const std::function<void(std::string_view, double)>& report) {
  torch::manual_seed(task.seed);
  const Bert bert(task.weights, TorchDevice(device));
  const bool tunes = CountTuningSteps(bert, task) > 0;
  const double part_count = 1 + (tunes ? 1 : 0) + (tunes || !task.adapter.empty() ? 1 : 0);
  double parts_done = 0;
  const auto next_part = [&](std::string_view stage) {
    return [&, stage, first = parts_done++](double done) {
      report(stage, (first + done) / part_count);
    };
  };
  EncodingResult result;
  result.plain = ToEmbeddings(EmbedAll(bert, {}, task, task.plain, next_part("embedding")));
  if (tunes) result.adapter = Bert::Flatten(TuneEncoder(bert, task, next_part("tuning")));
  const std::vector<float>& adapter = tunes ? result.adapter : task.adapter;
  if (!adapter.empty()) {
    result.tuned = ToEmbeddings(EmbedAll(bert, adapter, task, task.tuned, next_part("embedding")));
  }
  return result;
}

}  // namespace cogd
