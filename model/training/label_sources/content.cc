#include "model/training/label_sources/content.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <Eigen/Core>

#include "model/training/label_sources/concept_source.h"
#include "model/training/label_sources/ridge.h"

namespace cogd {
namespace {

// The name counts twice, since the parent's name only tells namesakes apart.
std::string TextOfLeaf(const ConceptTree& tree, int leaf, const std::string& description) {
  const std::vector<int>& path = tree.PathTo(tree.NodeOfLeaf(leaf));
  const std::string& name = tree.concepts()[path.back()].name;
  if (name.empty() && description.empty()) return {};
  std::string text = name + ' ' + name;
  if (path.size() > 1) text += ' ' + tree.concepts()[path[path.size() - 2]].name;
  std::ranges::replace(text, '_', ' ');
  return text + ' ' + description;
}

void ListExercises(const DataSet& data, Content& content) {
  content.exercises = data.exercises;
  content.labels = data.labels;
  std::set<std::string_view> others;
  for (const std::string& id : std::views::keys(data.catalogue.exercises)) others.insert(id);
  for (const std::string& id : std::views::keys(data.unanswered_labels)) others.insert(id);
  for (const std::string_view id : others) {
    if (content.exercises.Add(id) < data.exercises.size()) continue;
    const auto known = data.unanswered_labels.find(id);
    content.labels.push_back(known == data.unanswered_labels.end() ? Labels{} : known->second);
  }
}

// Gives each leaf that has a text but no embedding the mean embedding of the exercises that its
// text fits better than other leaves' do.
void GuessLeafEmbeddings(Content& content, int leaf_count) {
  constexpr float kSharpness = 15;  // Turns cosines into log-odds.
  constexpr float kLength = 0.6;    // A guess counts for less than a leaf's own embedding.
  Features& embeddings = content.embeddings;
  Examples names{.target_count = leaf_count};
  std::vector<int> lacking;
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    const int document = content.DocumentOfLeaf(leaf);
    if (content.text.rows.Row(document).empty()) continue;
    names.Add(document, {{{leaf, 1}}});
    if (embeddings.rows.Row(document).empty()) lacking.push_back(leaf);
  }
  if (embeddings.column_count == 0 || lacking.empty()) return;

  const int count = content.exercises.size();
  Shortlists lists(count);
  PredictBySimilarity(
      content.text, FirstDocuments(count), names,
      [&](int exercise, int first, auto each) { lists.Offer(exercise, first, each); });
  const std::shared_ptr<const SparseRows> cosines = std::move(lists).Finish();
  // The embeddings have a mean of 0, so only what a leaf has beyond an unlisted one's share counts.
  Eigen::MatrixXf means = Eigen::MatrixXf::Zero(embeddings.column_count, leaf_count);
  Eigen::VectorXf vector(embeddings.column_count);
  SparseRows filled;
  for (int exercise = 0; exercise < count; ++exercise) {
    const std::span<const Entry> row = embeddings.rows.Row(exercise);
    filled.AddRow(row);
    vector.setZero();
    for (const auto& [column, value] : row) vector(column) = value;
    auto total = static_cast<float>(leaf_count);
    for (const Entry& cosine : cosines->Row(exercise))
      total += std::expm1(kSharpness * cosine.value);
    for (const auto& [leaf, cosine] : cosines->Row(exercise)) {
      means.col(leaf) += std::expm1(kSharpness * cosine) / total * vector;
    }
  }
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    const std::span<const Entry> own = embeddings.rows.Row(content.DocumentOfLeaf(leaf));
    std::vector<Entry> row(own.begin(), own.end());
    if (std::ranges::binary_search(lacking, leaf)) {
      for (int i = 0; i < means.rows(); ++i) row.push_back({i, means(i, leaf)});
      SetLength(row, kLength);
    }
    filled.AddRow(row);
  }
  embeddings.rows = std::move(filled);
}

}  // namespace

Content ReadContent(const DataSet& data, const Encodings& encodings) {
  Content content;
  ListExercises(data, content);
  const int leaf_count = data.tree.leaf_count();
  std::vector<std::string_view> texts(content.DocumentOfLeaf(leaf_count));
  std::vector<std::span<const float>> embeddings(texts.size());
  bool has_text = false;
  bool has_embeddings = false;
  for (const auto& [id, record] : data.catalogue.exercises) {
    const int exercise = content.exercises.Add(id);
    texts[exercise] = record.text;
    embeddings[exercise] = record.embedding;
    has_text = has_text || !record.text.empty();
    has_embeddings = has_embeddings || !record.embedding.empty();
  }

  // A leaf's text or embedding says nothing unless an exercise has one to compare it with.
  std::vector<std::string> leaf_texts(leaf_count);
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    const ConceptRecord& record = RecordOf(data.catalogue.concepts, data.tree.LeafId(leaf));
    if (has_text) leaf_texts[leaf] = TextOfLeaf(data.tree, leaf, record.description);
    texts[content.DocumentOfLeaf(leaf)] = leaf_texts[leaf];
    if (has_embeddings) embeddings[content.DocumentOfLeaf(leaf)] = record.embedding;
  }
  std::vector<std::span<const float>> tuned(texts.size());
  const auto take = [&](int document, const auto& by_id, std::string_view id) {
    const auto found = by_id.find(id);
    if (found == by_id.end()) return false;
    embeddings[document] = found->second.plain;
    tuned[document] = found->second.tuned;
    return found->second.was_taught;
  };
  for (int exercise = 0; const std::string& id : content.exercises.ids()) {
    content.was_taught.push_back(take(exercise++, encodings.exercises, id));
  }
  for (int leaf = 0; has_text && leaf < leaf_count; ++leaf) {
    take(content.DocumentOfLeaf(leaf), encodings.leaves, data.tree.LeafId(leaf));
  }
  content.tuned = EmbeddingFeatures(tuned);
  content.text = TextFeatures(texts);
  content.embeddings = EmbeddingFeatures(embeddings);
  GuessLeafEmbeddings(content, leaf_count);
  return content;
}

}  // namespace cogd
