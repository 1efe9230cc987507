#include <cmath>
#include <vector>

#include <gtest/gtest.h>
#include <torch/autograd.h>
#include <torch/optim/adam.h>

#include "model/networks/baselines/parameters.h"
#include "model/networks/tensor/adam.h"
#include "model/networks/tensor/device.h"
#include "model/networks/tensor/sparse_matrix.h"

namespace cogd {
namespace {

// Results on each device are held against plain dense ones on the CPU.
class Tensors : public ::testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (GetParam() == Device::kCuda && ResolveDevice(Device::kAuto) != Device::kCuda) {
      GTEST_SKIP() << "no GPU";
    }
    torch::manual_seed(1);
  }

  static torch::Tensor There(const torch::Tensor& here) { return here.to(TorchDevice(GetParam())); }

  static SparseMatrix Sparse() {
    return {{{0, 2, 2, 3}, {{2, 1}, {0, -1}, {2, 0.5}}}, 4, TorchDevice(GetParam())};
  }

  static void ExpectSame(const torch::Tensor& actual, const torch::Tensor& expected,
                         const std::vector<torch::Tensor>& inputs) {
    EXPECT_TRUE(actual.cpu().allclose(expected, 1e-4, 1e-5));
    const torch::Tensor upstream = torch::randn_like(expected);
    const auto gradients = torch::autograd::grad({actual.cpu()}, inputs, {upstream});
    const auto expected_gradients = torch::autograd::grad({expected}, inputs, {upstream});
    for (size_t i = 0; i < inputs.size(); ++i) {
      EXPECT_TRUE(gradients[i].allclose(expected_gradients[i], 1e-4, 1e-5)) << i;
    }
  }
};

TEST_P(Tensors, SparseProductEqualsTheDenseOne) {
  const torch::Tensor dense =
      torch::tensor({{-1., 0., 1., 0.}, {0., 0., 0., 0.}, {0., 0., 0.5, 0.}});
  const torch::Tensor weight = torch::randn({4, 5}).requires_grad_();
  ExpectSame(Sparse().Times(There(weight)), dense.mm(weight), {weight});
}

TEST_P(Tensors, DotsAtEntriesEqualThoseOfTheFullProduct) {
  const torch::Tensor left = torch::randn({3, 5}).requires_grad_();
  const torch::Tensor right = torch::randn({4, 5}).requires_grad_();
  ExpectSame(Sparse().DotsAtEntries(There(left), There(right)),
             left.mm(right.t()).take(torch::tensor({2, 0, 10})), {left, right});
}

TEST_P(Tensors, FusedAdamFollowsLibTorchsOwn) {
  const torch::Tensor plain = torch::randn({3, 5}).requires_grad_();
  const torch::Tensor fused = There(plain).detach().clone().requires_grad_();
  const torch::Tensor second = fused.detach().clone().requires_grad_();
  torch::optim::Adam reference({plain}, 0.1);
  Adam adam({fused, second});
  for (int step = 0; step < 10; ++step) {
    reference.zero_grad();
    plain.sin().sum().backward();
    reference.step();
    adam.Minimise((fused.sin() + second.sin()).sum(), 0.1);
  }
  EXPECT_TRUE(fused.cpu().allclose(plain, 1e-4, 1e-5));
  EXPECT_TRUE(second.cpu().allclose(plain, 1e-4, 1e-5));
}

TEST_P(Tensors, TableDivergesFromThePriorThatFitsItBest) {
  // The prior is N(2, 1 + 2.5), and each row's KL is written out.
  const Table table(There(torch::tensor({1., 3.})), There(torch::tensor({1., 2.}).log()));
  const double expected =
      (std::log(3.5 / 1) + (1 + 1) / 3.5 - 1) / 2 + (std::log(3.5 / 4) + (4 + 1) / 3.5 - 1) / 2;
  EXPECT_NEAR(table.Divergence().item<double>(), expected, 1e-5);
}

INSTANTIATE_TEST_SUITE_P(On, Tensors, ::testing::Values(Device::kCpu, Device::kCuda),
                         [](const auto& each) {
                           return each.param == Device::kCpu ? "Cpu" : "Cuda";
                         });

}  // namespace
}  // namespace cogd
