#include "encoder/course_encoding.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "encoder/folder_files.h"
#include "encoder/lesson.h"
#include "model/text/plain_text.h"

namespace cogd {
namespace {

// libpqxx reserves too little room for an array of long negative numbers.
int64_t KeyOf(std::string_view text, uint64_t seed = 0) {
  return static_cast<int64_t>(HashBytes(text, seed) >> 1U);
}

// The parent's name tells namesakes apart.
std::string DescribeLeaf(const DataSet& data, int leaf) {
  const ConceptTree& tree = data.tree;
  const std::vector<int>& path = tree.PathTo(tree.NodeOfLeaf(leaf));
  std::vector<std::string> parts = {
      tree.concepts()[path.back()].name,
      RecordOf(data.catalogue.concepts, tree.LeafId(leaf)).description};
  if (parts[0].empty() && parts[1].empty()) return {};
  if (path.size() > 1) parts.push_back(tree.concepts()[path.end()[-2]].name);
  std::erase(parts, "");
  std::string text = absl::StrJoin(parts, ". ");
  std::ranges::replace(text, '_', ' ');
  return text;
}

// A course's texts as the encoder reads them, each only once.
struct CourseTexts {
  explicit CourseTexts(const DataSet& data) : leaf_count(data.tree.leaf_count()) {
    for (int leaf = 0; leaf < data.tree.leaf_count(); ++leaf) {
      if (const int place = Add(DescribeLeaf(data, leaf)); place >= 0) of_leaves[leaf] = place;
    }
    const LabelsByExercise labels = data.AllLabels();
    absl::flat_hash_set<int64_t> with_labels;
    for (const auto& [id, record] : data.catalogue.exercises) {
      const int place = Add(record.text);
      if (place < 0) continue;
      of_exercises.emplace_back(id, place);
      const auto found = labels.find(id);
      if (found == labels.end() || found->second.given.empty()) continue;
      with_labels.insert(hashes[place]);
      AddLabels(hashes[place], found->second.given);
    }
    for (const auto& [id, place] : of_exercises) {
      if (!with_labels.contains(hashes[place])) unlabelled.push_back(hashes[place]);
    }
    std::ranges::sort(unlabelled);
  }

  // Returns its place, or -1 if there is nothing to read.
  int Add(std::string_view written) {
    std::string text = ToUtf8(PlainText(written));
    absl::StripAsciiWhitespace(&text);
    if (text.empty()) return -1;
    const auto [found, is_new] = places.try_emplace(KeyOf(text), static_cast<int>(texts.size()));
    if (is_new) {
      hashes.push_back(found->first);
      texts.push_back(std::move(text));
    }
    return found->second;
  }

  void AddLabels(int64_t text_hash, std::span<const int> given) {
    LabelledText text{text_hash, text_hash};
    for (const int leaf : given) {
      if (!of_leaves.contains(leaf)) continue;
      text.leaves.push_back(leaf);
      text.label_hash ^= KeyOf(texts[of_leaves[leaf]], text_hash);
    }
    if (!text.leaves.empty()) labelled.push_back(std::move(text));
  }

  int leaf_count;
  std::vector<std::string> texts;
  std::vector<int64_t> hashes;
  absl::flat_hash_map<int64_t, int> places;  // By hash.
  std::map<int, int> of_leaves;
  std::vector<std::pair<std::string_view, int>> of_exercises;
  std::vector<LabelledText> labelled;
  std::vector<int64_t> unlabelled;
};

Lesson LessonOf(const CourseTexts& course, const Tuning& tuning) {
  Lesson lesson;
  absl::flat_hash_map<int, int> places;  // By text. Leaves with one text cannot be told apart.
  for (const auto& [leaf, text] : course.of_leaves) {
    if (places.emplace(text, lesson.leaves.size()).second) lesson.leaves.push_back(text);
  }
  for (const LabelledText& each : course.labelled) {
    if (!std::ranges::binary_search(tuning.taught_texts, each.text_hash)) continue;
    lesson.exercises.push_back(course.places.at(each.text_hash));
    std::vector<int>& labels = lesson.labels.emplace_back();
    for (const int leaf : each.leaves) labels.push_back(places.at(course.of_leaves.at(leaf)));
  }
  return lesson;
}

// By text. There are none without an adapter.
std::vector<int64_t> TunedKeys(const CourseTexts& course, std::span<const float> adapter) {
  if (adapter.empty()) return {};
  const uint64_t seed =
      HashBytes({reinterpret_cast<const char*>(adapter.data()), adapter.size_bytes()});
  std::vector<int64_t> keys;
  keys.reserve(course.texts.size());
  for (const std::string& text : course.texts) keys.push_back(KeyOf(text, seed));
  return keys;
}

// The work that `kept` lacks. A new tuning takes the place of the one there, if need be.
EncodingTask PlanEncoding(const Encoder& encoder, const CourseTexts& course, KeptEncodings& kept) {
  EncodingTask task{.weights = encoder.weights};
  if (!IsTuningWorthwhile(course.labelled, std::ssize(course.unlabelled))) {
    kept.tuning = {};
  } else if (!MayKeep(kept.tuning, course.labelled, course.unlabelled)) {
    kept.tuning = PlanTuning(course.labelled, course.leaf_count);
    task.lesson = LessonOf(course, kept.tuning);
  }
  const bool tunes = !task.lesson.exercises.empty();
  const std::vector<int64_t> tuned_keys = TunedKeys(course, kept.tuning.adapter);
  task.texts.resize(course.texts.size());
  for (int text = 0; text < std::ssize(course.texts); ++text) {
    const bool lacks_plain = !kept.embeddings.contains(course.hashes[text]);
    const bool lacks_tuned =
        tunes || (!tuned_keys.empty() && !kept.embeddings.contains(tuned_keys[text]));
    if (lacks_plain) task.plain.push_back(text);
    if (lacks_tuned) task.tuned.push_back(text);
    if (lacks_plain || lacks_tuned) task.texts[text] = encoder.tokenize(course.texts[text]);
  }
  if (!task.tuned.empty()) task.adapter = kept.tuning.adapter;
  return task;
}

}  // namespace

bool NeedsEncoder(const Catalogue& catalogue) {
  bool has_text = false;
  for (const auto& [id, record] : catalogue.exercises) {
    if (!record.embedding.empty()) return false;
    has_text = has_text || !record.text.empty();
  }
  return has_text;
}

absl::StatusOr<CourseEncoding> EncodeCourse(const Encoder& encoder, const DataSet& data,
                                            KeptEncodings& kept, const TrainerOptions& options,
                                            absl::FunctionRef<bool(const Progress&)> keep_going) {
  const CourseTexts course(data);
  EncodingTask task = PlanEncoding(encoder, course, kept);
  task.device = options.device;
  task.seed = options.seed;
  EncodingResult made;
  if (!task.plain.empty() || !task.tuned.empty()) {
    ABSL_ASSIGN_OR_RETURN(made, RunEncoder(task, options, keep_going));
  }
  CourseEncoding result{.encodings = {encoder.id},
                        .embedded_count = std::max(std::ssize(made.plain), std::ssize(made.tuned)),
                        .has_new_tuning = !made.adapter.empty()};
  if (result.has_new_tuning) kept.tuning.adapter = std::move(made.adapter);
  const std::vector<int64_t> tuned_keys = TunedKeys(course, kept.tuning.adapter);
  for (size_t i = 0; i < made.plain.size(); ++i) {
    kept.embeddings[course.hashes[task.plain[i]]] = std::move(made.plain[i]);
  }
  for (size_t i = 0; i < made.tuned.size(); ++i) {
    kept.embeddings[tuned_keys[task.tuned[i]]] = std::move(made.tuned[i]);
  }
  absl::flat_hash_set<int64_t> needed(course.hashes.begin(), course.hashes.end());
  needed.insert(tuned_keys.begin(), tuned_keys.end());
  std::erase_if(kept.embeddings, [&](const auto& each) { return !needed.contains(each.first); });

  const auto encoding_of = [&](int text) -> Encoding {
    const int64_t hash = course.hashes[text];
    if (tuned_keys.empty()) return {kept.embeddings.at(hash)};
    return {kept.embeddings.at(hash), kept.embeddings.at(tuned_keys[text]),
            std::ranges::binary_search(kept.tuning.taught_texts, hash)};
  };
  for (const auto& [id, text] : course.of_exercises) {
    result.encodings.exercises.emplace(id, encoding_of(text));
  }
  for (const auto& [leaf, text] : course.of_leaves) {
    result.encodings.leaves.emplace(data.tree.LeafId(leaf), encoding_of(text));
  }
  return result;
}

}  // namespace cogd
