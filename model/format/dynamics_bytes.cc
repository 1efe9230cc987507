#include "model/format/dynamics_bytes.h"

#include <vector>

namespace cogd {
namespace {

void PutCorrector(ByteWriter& out, const Corrector& corrector) {
  for (const float bound : corrector.lowest) out.Put(bound);
  for (const float bound : corrector.highest) out.Put(bound);
  out.Put<uint64_t>(corrector.networks.size());
  for (const Corrector::Network& network : corrector.networks) {
    out.Put<uint64_t>(network.size());
    for (const auto& [weights, biases] : network) {
      out.PutArray<float>({weights.data(), static_cast<size_t>(weights.size())});
      out.PutArray<float>({biases.data(), static_cast<size_t>(biases.size())});
    }
  }
}

Corrector::Network GetNetwork(ByteReader& in) {
  Corrector::Network network(in.GetCount(2 * sizeof(uint64_t)));
  Eigen::Index inputs = Corrector::kInputCount;
  for (Corrector::Layer& layer : network) {
    const std::vector<float> weights = in.GetArray<float>();
    const std::vector<float> biases = in.GetArray<float>();
    const Eigen::Index outputs = std::ssize(biases);
    in.Require(outputs > 0 && std::ssize(weights) == outputs * inputs,
               "a layer does not fit the one before it");
    layer = {Eigen::MatrixXf::Map(weights.data(), outputs, inputs),
             Eigen::VectorXf::Map(biases.data(), outputs)};
    inputs = outputs;
  }
  in.Require(inputs == 1, "a network does not end in one output");
  return network;
}

Corrector GetCorrector(ByteReader& in) {
  Corrector corrector;
  for (float& bound : corrector.lowest) bound = in.Get<float>();
  for (float& bound : corrector.highest) bound = in.Get<float>();
  corrector.networks.resize(in.GetCount(sizeof(uint64_t)));
  for (Corrector::Network& network : corrector.networks) network = GetNetwork(in);
  return corrector;
}

}  // namespace

void PutDynamics(ByteWriter& out, const Dynamics& dynamics) {
  for (const RateField& field : kRateFields) out.Put(dynamics.rates.*field.member);
  out.Put(dynamics.typical_pause);
  for (const ConceptDynamics& own : dynamics.concepts) {
    for (const double loading : own.loadings) out.Put(loading);
    out.Put(own.own_variance);
    out.Put(own.learning);
    out.Put(own.forgetting);
  }
  PutCorrector(out, dynamics.corrector);
}

Dynamics GetDynamics(ByteReader& in, int dimension_count) {
  Dynamics dynamics;
  for (const RateField& field : kRateFields) {
    const double rate = dynamics.rates.*field.member = in.Get<double>();
    in.Require(
        field.may_be_negative || (field.kind == RateField::Kind::kScale ? rate > 0 : rate >= 0),
        "a rate of change is out of range");
  }
  dynamics.typical_pause = in.Get<double>();
  dynamics.concepts.resize(dimension_count);
  for (ConceptDynamics& own : dynamics.concepts) {
    for (double& loading : own.loadings) loading = in.Get<double>();
    own.own_variance = in.Get<double>();
    own.learning = in.Get<double>();
    own.forgetting = in.Get<double>();
  }
  dynamics.corrector = GetCorrector(in);
  return dynamics;
}

}  // namespace cogd
