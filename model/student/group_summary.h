#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/student/norm.h"
#include "model/student/readiness.h"

// What a teacher wants to know of a class. group.proto describes each part.
namespace cogd {

// A student's own start is the diagnosis after this many answers. Before that, a change is mostly
// the estimate leaving its prior, which would show a strong student as growing and a weak one not.
inline constexpr int kOwnStartAnswers = 10;

struct GroupOptions {
  AttemptPolicy attempt_policy = AttemptPolicy::kFirst;
  double mastery_threshold = kDefaultMasteryThreshold;
  AsOf start;  // Changes are measured from this time.
  AsOf at;
  std::span<const std::vector<MasteryRecord>> recorded;  // By student, or empty.
};

struct GroupSummary {
  struct Topic {
    Norm norm;
    Norm at_last_answers;  // Without the forgetting since, as the course's norms are.
    bool lags = false;
    double change = 0;  // The mean of those who have a change, and answers on the topic.
    int changed = 0;    // How many they are.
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
    std::optional<double> change;
    bool is_new = false;  // Whether the student's own start is after that of the options.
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
