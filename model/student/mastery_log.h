#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/student/diagnosis.h"
#include "model/student/filter.h"

namespace cogd {

struct MasteredConcept {
  int node;
  // When the proficiency last fell below the threshold or, if it is above it, when it will fall
  // without more practice. Empty if that is over ten years away, if the answers have no times, or
  // if ability stands still.
  AsOf fade_time;

  bool operator==(const MasteredConcept&) const = default;
};

// Runs the filter that diagnoses rest on, and notes when each concept is mastered on the way.
class MasteryLog {
 public:
  // Dating falls makes every answer cost time for each mastered concept, since an answer to one
  // concept also moves the others. `model` must outlive this.
  MasteryLog(const Model& model, double threshold, bool dates_falls);

  void Add(const Observation& observation);

  // The leaf nodes that were at or above the threshold straight after an answer to them, in the
  // order of the tree, with their falls as seen from `at` if those are dated.
  std::vector<MasteredConcept> Mastered(AsOf at) const;
  // Whether a leaf reached the threshold, has only dipped a little below it since, to
  // `proficiency`, and was practised in the hours before `at`. It then still counts as mastered, or
  // every answer to another concept would call for a review.
  bool IsHeld(int leaf, double proficiency, AsOf at) const;

  const Filter& filter() const { return filter_; }

 private:
  struct Mastery {
    bool is_held = true;
    AsOf practised_at;
    bool is_above = true;
    AsOf fall_time;
  };

  double ProficiencyAt(int leaf, AsOf at) const;
  // Returns whether the leaf has fallen below the threshold by then.
  bool Falls(int leaf, Mastery& mastery, AsOf at) const;
  // The filter has no answer between `start` and `end`, so bisection can date a fall.
  void FollowPause(int leaf, Mastery& mastery, AsOf start, AsOf end) const;

  const Model* model_;
  double threshold_;
  double floor_;  // How far a held concept may dip.
  bool dates_falls_;
  Filter filter_;
  std::map<int, Mastery> mastered_;  // By leaf.
  int64_t answers_ = 0;
  int64_t next_check_ = 0;  // The answer after which all concepts are next checked.
  AsOf last_time_;          // Of the last answer, if it has one.
  AsOf last_given_time_;    // Of the last that has one.
};

}  // namespace cogd
