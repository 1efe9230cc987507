#include "model/networks/corrector/train_corrector.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <torch/types.h>
#include <torch/utils.h>

#include "model/networks/tensor/adam.h"

namespace cogd {
namespace {

// With fewer answers than this, no gain could be told from chance.
constexpr int64_t kMinExamples = 2000;

// All networks at once. Each tensor's first dimension is the network.
struct Ensemble {
  std::vector<torch::Tensor> weights;  // [networks, inputs, outputs]
  std::vector<torch::Tensor> biases;   // [networks, 1, outputs]

  Ensemble(const CorrectorOptions& options, torch::Device device) {
    int64_t inputs = Corrector::kInputCount;
    for (const int64_t outputs : {options.first_width, options.second_width, 1}) {
      // The last layer starts at zero, so training starts from the filter's own prediction.
      const double deviation = outputs == 1 ? 0 : 1 / std::sqrt(inputs);
      weights.push_back((deviation * torch::randn({options.networks, inputs, outputs}))
                            .to(device)
                            .requires_grad_());
      biases.push_back(torch::zeros({options.networks, 1, outputs}, device).requires_grad_());
      inputs = outputs;
    }
  }

  // From [networks, examples, inputs] to [networks, examples].
  torch::Tensor operator()(torch::Tensor values) const {
    for (size_t layer = 0; layer < weights.size(); ++layer) {
      values = torch::baddbmm(biases[layer], layer == 0 ? values : values.relu(), weights[layer]);
    }
    return values.squeeze(2);
  }
};

// The examples on the device.
struct ExampleTensors {
  torch::Tensor inputs;  // Standardised.
  torch::Tensor logits;
  torch::Tensor scores;
  torch::Tensor students;
  torch::Tensor judges;  // Which network holds each example out.
};

void Fit(const Ensemble& ensemble, const ExampleTensors& data, const CorrectorOptions& options) {
  std::vector<torch::Tensor> parameters = ensemble.weights;
  parameters.insert(parameters.end(), ensemble.biases.begin(), ensemble.biases.end());
  Adam optimiser(parameters);
  const int64_t count = data.scores.size(0) * (options.networks - 1) / options.networks;
  const int64_t steps =
      std::min<int64_t>(options.max_steps, options.max_epochs * count / options.batch_size);
  const int64_t draws = steps * options.batch_size;
  std::vector<torch::Tensor> orders;
  for (int network = 0; network < options.networks; ++network) {
    const torch::Tensor own = (data.judges != network).nonzero().squeeze(1);
    const torch::Tensor places = torch::randperm(std::max(draws, own.size(0))) % own.size(0);
    orders.push_back(own.take(places.narrow(0, 0, draws).to(own.device())));
  }
  const torch::Tensor order = torch::stack(orders);
  const double penalty = options.weight_penalty / static_cast<double>(count * options.networks);
  for (int64_t step = 0; step < steps; ++step) {
    const torch::Tensor batch = order.narrow(1, step * options.batch_size, options.batch_size);
    torch::Tensor loss = torch::binary_cross_entropy_with_logits(
        data.logits.take(batch) + ensemble(torch::embedding(data.inputs, batch)),
        data.scores.take(batch));
    for (const torch::Tensor& weights : ensemble.weights) {
      loss = loss + penalty * weights.square().sum();
    }
    const double done = static_cast<double>(step) / static_cast<double>(steps);
    optimiser.Minimise(loss, options.learning_rate * (1 - done));
  }
}

// The share of their outputs, in tenths, that best predicts the held-out students. It is 0 unless
// the gain is beyond chance.
double Trust(const Ensemble& ensemble, const ExampleTensors& data, int networks) {
  constexpr double kMinStandardErrors = 2;
  constexpr int64_t kBatchSize = 8192;
  std::vector<torch::Tensor> outputs;
  for (const torch::Tensor& batch : data.inputs.split(kBatchSize)) {
    outputs.push_back(ensemble(batch.expand({networks, -1, -1})));
  }
  const torch::Tensor corrections = torch::cat(outputs, 1).gather(0, data.judges.unsqueeze(0))[0];
  const auto losses = [&](double trust) {
    return torch::binary_cross_entropy_with_logits(data.logits + trust * corrections, data.scores,
                                                   {}, {}, at::Reduction::None);
  };
  double best = 0;
  for (int tenths = 1; tenths <= 10; ++tenths) {
    if ((losses(tenths / 10.0) - losses(best)).sum().item<double>() < 0) best = tenths / 10.0;
  }
  const torch::Tensor gains = data.students.bincount(losses(0) - losses(best));
  return (gains.sum() > kMinStandardErrors * gains.norm()).item<bool>() ? best : 0;
}

Eigen::MatrixXf Transposed(const torch::Tensor& matrix) {
  const torch::Tensor values = matrix.cpu().contiguous();
  return Eigen::MatrixXf::Map(values.data_ptr<float>(), values.size(1), values.size(0));
}

}  // namespace

Corrector TrainCorrector(const CorrectorExamples& examples, const CorrectorOptions& options,
                         Device device, uint64_t seed) {
  const int64_t count = std::ssize(examples.scores);
  if (count < kMinExamples) return {};
  torch::manual_seed(seed);
  const torch::Device place = TorchDevice(device);
  const torch::Tensor raw =
      torch::tensor(c10::ArrayRef(examples.inputs[0].data(), count * Corrector::kInputCount))
          .view({count, -1})
          .to(place);
  const torch::Tensor centre = raw.mean(0, /*keepdim=*/true);
  const torch::Tensor deviation = (raw - centre).square().mean(0, /*keepdim=*/true).sqrt();
  // An input that never varied, such as a pause in a course without times, gets no weight.
  const torch::Tensor scale = torch::where(deviation > 1e-3, 1 / deviation, 0);
  const torch::Tensor students = torch::tensor(examples.students).to(place, torch::kLong);
  const ExampleTensors data{(raw - centre) * scale, raw.select(1, 0).contiguous(),
                            torch::tensor(examples.scores).to(place), students,
                            students % options.networks};
  if (data.judges.bincount({}, options.networks).min().item<int64_t>() == 0) return {};

  Ensemble ensemble(options, place);
  Fit(ensemble, data, options);
  const torch::NoGradGuard no_gradients;
  const double trust = Trust(ensemble, data, options.networks);
  if (trust == 0) return {};

  // The first layer takes over the standardising, and the last the trust and the averaging.
  ensemble.weights.front() *= scale.t();
  ensemble.biases.front() -= centre.matmul(ensemble.weights.front());
  ensemble.weights.back() *= trust / options.networks;
  ensemble.biases.back() *= trust / options.networks;
  Corrector corrector{Transposed(raw.amin(0, /*keepdim=*/true)),
                      Transposed(raw.amax(0, /*keepdim=*/true))};
  for (int network = 0; network < options.networks; ++network) {
    Corrector::Network& layers = corrector.networks.emplace_back();
    for (size_t layer = 0; layer < ensemble.weights.size(); ++layer) {
      layers.push_back({Transposed(ensemble.weights[layer][network]),
                        Transposed(ensemble.biases[layer][network])});
    }
  }
  return corrector;
}

}  // namespace cogd
