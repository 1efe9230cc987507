#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/student/diagnosis.h"
#include "model/student/filter.h"

// The one definition of mastery. docs/diagnosis.md gives it in words.
namespace cogd {

// The probability at which mastery, or its absence, counts as sure.
inline constexpr double kSureMastery = 0.9;

// A leaf that a student has mastered at some time.
struct MasteredConcept {
  int node;
  bool is_mastered = true;  // False if it has been lost since.
  AsOf since;               // The time of the answer that last gained it.
  // When it was lost, or when it will be without more practice, which is when its review is due.
  // Empty if that is over ten years away, if the answers have no times, or if ability stands still.
  AsOf fade_time;
  // The same for the lower and the upper quartile of what the student's ability may be.
  AsOf earliest_fade_time;
  AsOf latest_fade_time;

  bool operator==(const MasteredConcept&) const = default;
};

// What one model found of a mastery, for later models to honour. It holds as long as the answers
// that it rests on stand. Times are in microseconds since 1970.
struct MasteryRecord {
  std::string concept_id;
  int64_t since = 0;
  int64_t last_answer = 0;  // The time of the last answer on the concept,
  int32_t answers = 0;      // and how many there had been.
  AsOf fade_time;

  bool operator==(const MasteryRecord&) const = default;
};

// Runs the filter that diagnoses rest on where ability changes, and judges mastery on the way.
class MasteryTracker {
 public:
  // `model` and `recorded` must outlive this.
  MasteryTracker(const Model& model, double threshold, std::span<const MasteryRecord> recorded);

  void Add(const Observation& observation);

  bool IsMastered(int leaf, AsOf at) const;
  // In the order of the tree. `has_later_answers` if some after `at` were left out.
  std::vector<MasteredConcept> Mastered(AsOf at, bool has_later_answers = false) const;
  // Only their nodes, which is far quicker.
  std::vector<int> MasteredNodes() const;
  std::vector<MasteryRecord> Records() const;

  const Filter& filter() const { return filter_; }
  // An estimate of the memory that it holds.
  size_t CountBytes() const;

 private:
  struct Standing {
    std::vector<int64_t> solved;  // A few exercises whose last answer was right.
    int32_t answers = 0;
    ResponseTime last_answer;
    const MasteryRecord* record = nullptr;

    AsOf since;
    bool is_held = false;  // As of the last answer that judged it.
    AsOf lost_at;
    Gaussian ability;         // The lasting one, straight after the last answer on the concept.
    Gaussian remote_ability;  // The same with only the fresh part that outlasts ten years.
    double bar = 0;           // The level below which it is lost.
    AsOf promised_fade;       // By an earlier model.
  };

  bool IsRetry(const Observation& observation) const;
  double Level(int leaf, Gaussian ability, double absence = 0) const;
  bool Holds(int leaf, const Standing& standing, double absence, double quantile = 0) const;
  bool HasFaded(int leaf, const Standing& standing, AsOf at) const;
  AsOf FadeTime(int leaf, const Standing& standing, double quantile = 0) const;
  void Judge(int leaf, Standing& own, const Observation& observation);
  void DropContradicted(ResponseTime time);

  const Model* model_;
  double threshold_logit_;
  Filter filter_;
  std::map<int, Standing> standings_;  // By leaf.
  Observation last_ = {};
  AsOf last_given_time_;
  int wrong_until_check_ = 0;
};

// Where ability stands still, mastery follows from all the answers at once, whatever their order.
// `diagnosis` is theirs. A new mastery is dated by its last right answer. The leaves come in the
// order of the tree.
std::vector<MasteryRecord> MasteredIfStill(const Model& model,
                                           std::span<const Observation> observations,
                                           std::span<const Proficiency> diagnosis, double threshold,
                                           std::span<const MasteryRecord> recorded);

}  // namespace cogd
