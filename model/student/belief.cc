#include "model/student/belief.h"

#include "model/student/filter.h"
#include "model/student/posterior.h"
#include "model/student/repeats.h"

namespace cogd {

std::unique_ptr<Belief> BeliefAfter(const Model& model, std::span<const Observation> observations,
                                    AsOf at) {
  if (!model.dynamics)
    return std::make_unique<Posterior>(model.population, PoolRepeats(model, observations));
  auto filter = std::make_unique<Filter>(*model.dynamics, Filter::Styles::kIgnored);
  for (const Observation& observation : observations) filter->Add(observation);
  filter->WaitUntil(at);
  return filter;
}

}  // namespace cogd
