#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/student/norm.h"
#include "model/student/readiness.h"

// What a teacher wants to know of a class. group.proto describes each part.
namespace cogd {

struct GroupOptions {
  AttemptPolicy attempt_policy = AttemptPolicy::kFirst;
  double mastery_threshold = kDefaultMasteryThreshold;
  AsOf start;  // Changes are measured from this time.
  AsOf at;
};

struct GroupSummary {
  struct Topic {
    Norm norm;
    Norm at_last_answers;  // Without the forgetting since, as the course's norms are.
    bool lags = false;
    double change = 0;
    int mastered = 0;
    int blocked = 0;
  };
  struct Need {
    int node;
    Proficiency proficiency;
    Readiness readiness;
  };
  struct Member {
    int answers = 0;
    double proficiency = 0;
    double change = 0;
    int mastered = 0;
    std::vector<Need> needs;
    AsOf last_answer;
  };
  struct SmallGroup {
    int node;
    std::vector<int> students;
  };

  std::vector<Topic> topics;  // By node.
  std::vector<int> lagging_nodes;
  std::vector<Member> students;
  std::vector<SmallGroup> small_groups;
};

// `attempts` are by student, earliest first. `course_norms` are by node.
GroupSummary SummariseGroup(const Model& model, std::span<const std::vector<Response>> attempts,
                            std::span<const Norm> course_norms, const GroupOptions& options);

}  // namespace cogd
