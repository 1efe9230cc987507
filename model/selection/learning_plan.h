#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/selection/reason.h"
#include "model/selection/request.h"
#include "model/student/readiness.h"

namespace cogd {

// Which concepts a student should work on to master the chosen ones, and in which order.
class LearningPlan {
 public:
  // `diagnosis` and `readiness` are the student's.
  LearningPlan(const Student& student, std::span<const Proficiency> diagnosis,
               std::span<const Readiness> readiness, const SelectionRequest& request);

  // The leaf nodes that the plan may use: the chosen ones, and all that they rest on.
  const std::vector<int>& nodes() const { return nodes_; }

  // What to work on next, best first. Mastered concepts come last, and only if `with_mastered`.
  std::vector<Reason> Steps(bool with_mastered) const;
  // Notes that an exercise was selected for this reason, so that a set of them has some variety.
  void Expect(const Reason& reason);

 private:
  struct Topic {
    int leaf;
    Reason::Kind kind;
    bool is_mastered;
    double proficiency;
    int turns_used = 0;  // It gives way to the others for each.
    int picks = 0;
  };

  std::vector<int> nodes_;
  std::vector<Topic> topics_;  // Those that are needed or mastered; prerequisites come first.
  std::optional<int> current_leaf_;
  std::vector<Reason> steps_back_;
  int answer_count_;
};

}  // namespace cogd
