#include "model/networks/baselines/train_baseline.h"
#include "model/networks/networks.h"
#include "model/networks/tracing/bkt.h"
#include "model/networks/tracing/dkt.h"

namespace cogd {
namespace {

Estimates EstimateByMethod(const ComparisonTask& task) {
  const auto& [data, queries, recipe, device, seed, report] = task;
  switch (recipe.method) {
    case Method::kBkt:
      return EstimateByBkt(data, queries, report);
    case Method::kDkt:
      return EstimateByDkt(data, queries, device, seed, report);
    case Method::kDcdPaper:
    case Method::kBetaTcvae:
      return EstimateByDcd({data.scores, data.tree, data.labels, recipe.dcd, device, seed, report},
                           queries.pairs);
    default:
      return EstimateByBaseline(recipe.method, data, queries.pairs, device, seed, report);
  }
}

}  // namespace

extern "C" const Networks cogd_networks = {WhyNoGpu,       ResolveDevice, TrainDcd,
                                           TrainCorrector, EncodeTexts,   EstimateByMethod};

}  // namespace cogd
