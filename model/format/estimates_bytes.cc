#include <algorithm>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "model/format/estimates_generated.h"
#include "model/format/lists.h"
#include "model/format/part_stream.h"
#include "model/format/trainer_bytes.h"

namespace cogd {

std::string EncodeEstimates(const Estimates& estimates) {
  using Part = trainer::EstimatesPartBuilder;
  std::ostringstream out;
  PartWriter parts(out, trainer::EstimatesPartIdentifier());
  parts.WriteNumbers(&Part::add_predictions, std::span(estimates.predictions));
  parts.WriteNumbers(&Part::add_proficiency,
                     std::span(estimates.proficiency.data(), estimates.proficiency.size()));
  parts.WriteTables(&Part::add_inferred, estimates.inferred,
                    [](PartWriter::Builder& builder, const std::vector<ConceptWeight>& concepts) {
                      std::vector<int32_t> leaves;
                      std::vector<double> weights;
                      for (const ConceptWeight& each : concepts) {
                        leaves.push_back(each.dimension);
                        weights.push_back(each.weight);
                      }
                      return trainer::CreateInferredDirect(builder, &leaves, &weights);
                    });
  parts.Finish();
  return std::move(out).str();
}

Estimates DecodeEstimates(std::string_view bytes, const DataSet& data) {
  std::istringstream in{std::string(bytes)};
  PartReader parts(in, trainer::EstimatesPartIdentifier(), "the trainer's estimates");
  const int leaf_count = data.tree.leaf_count();
  Estimates estimates{.proficiency = ConceptScores(data.scores.row_count(), leaf_count)};
  std::span<float> unread(estimates.proficiency.data(), estimates.proficiency.size());
  while (const auto* part = parts.Next<trainer::EstimatesPart>()) {
    for (const float each : ItemsOf(part->predictions())) estimates.predictions.push_back(each);
    const std::vector<float> proficiency = ItemsOf(part->proficiency());
    parts.Require(proficiency.size() <= unread.size(), "they do not fit the data set");
    std::ranges::copy(proficiency, unread.begin());
    unread = unread.subspan(proficiency.size());
    for (const trainer::Inferred* inferred : ItemsOf(part->inferred())) {
      std::vector<ConceptWeight>& concepts = estimates.inferred.emplace_back();
      parts.Require(inferred->leaves()->size() == inferred->weights()->size(),
                    "a leaf lacks its weight");
      for (const int leaf : *inferred->leaves()) {
        parts.Require(leaf >= 0 && leaf < leaf_count, "a weight is outside the tree");
        concepts.push_back({leaf, inferred->weights()->Get(concepts.size())});
      }
    }
  }
  parts.Require(unread.empty() && std::ssize(estimates.inferred) == data.exercises.size(),
                "they do not fit the data set");
  return estimates;
}

}  // namespace cogd
