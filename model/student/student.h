#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "model/student/answer_counts.h"
#include "model/student/corrected_filter.h"
#include "model/student/diagnosis.h"
#include "model/student/mastery.h"
#include "model/student/trail.h"

namespace cogd {

struct StudentOptions {
  AttemptPolicy attempt_policy = AttemptPolicy::kAll;
  double mastery_threshold = kDefaultMasteryThreshold;
  std::span<const MasteryRecord> recorded;  // By earlier models. It must outlive the Student.
};

// One student, as a model sees them. It takes their answers, earliest first, and answers every
// question about them. No `at` may be earlier than an answer. A copy goes on by itself.
//
// Where ability changes, each answer goes through a filter once. Where it stands still, the answers
// are weighed together, so that their order does not matter. The work waits until a question needs
// it, so two threads must not share one Student.
class Student {
 public:
  // `model` must outlive this. Attempts after `at` are left out.
  explicit Student(const Model& model, std::span<const Response> attempts = {},
                   const StudentOptions& options = {}, AsOf at = {});
  // All of these count.
  Student(const Model& model, std::vector<Observation> observations,
          const StudentOptions& options = {});

  // Under the policies `latest` and `best`, a repeat undoes the work so far.
  void Take(const Observation& attempt);
  void Take(const Response& attempt) { Take(Observe(*model_, attempt)); }

  // Like a copy, but it leaves the work on the answers so far to this one, which must outlive it
  // and take no answer meanwhile.
  Student Branch() const;
  // From now on, looks exercises up in `later`, which is the first model with what its exercises
  // have learnt since. The work so far stays, and the first model must still outlive this.
  void ReadWith(const Model& later) { model_ = &later; }

  // Without the styles. It lasts until the next call of any method.
  const Belief& BeliefAt(AsOf at = {}) const;
  // By node of the model's tree.
  std::vector<Proficiency> Diagnose(AsOf at = {}) const;
  bool IsMastered(int leaf, AsOf at = {}) const;
  // The leaves that the student has mastered at some time, in the order of the tree. Where ability
  // stands still, they are those that are mastered now.
  std::vector<MasteredConcept> Mastered(AsOf at = {}) const;
  // Only their nodes, which is far quicker.
  std::vector<int> MasteredNodes() const;
  // What the next model should be given, to honour the masteries under this one.
  std::vector<MasteryRecord> Records() const;

  // If this were the next answer. It also rests on the styles, the day's form and the memory of
  // the exercise.
  double ExpectedScore(const Observation& upcoming) const;
  double ExpectedScore(std::string_view exercise_id, AsOf at = {}) const {
    return ExpectedScore(Upcoming(*model_, exercise_id, at));
  }
  // Of θ, followed by the styles, as predictions see them.
  Eigen::VectorXd MeanWithStyles(AsOf at = {}) const;

  const Model& model() const { return *model_; }
  const StudentOptions& options() const { return options_; }
  // The attempts that count, which the next three are about too.
  const std::vector<Observation>& observations() const;
  size_t answer_count() const;
  const AnswerCounts& counts() const;
  const Trail& trail() const;

  // An estimate of the memory that it holds.
  size_t CountBytes() const;

 private:
  // Something that takes the observations one by one.
  template <typename Part>
  struct Progress {
    std::optional<Part> part;
    size_t taken = 0;
  };

  // What follows from the observations. Each part is made when it is first needed.
  struct Inference {
    Progress<MasteryTracker> tracker;
    Progress<Filter> forecaster;  // For MeanWithStyles, which need not run the corrector.
    Progress<CorrectedFilter> predictor;
    Progress<AnswerCounts> counts;
    Progress<Trail> trail;
    std::optional<Belief> belief;
    AsOf belief_time;
    std::optional<std::vector<Proficiency>> diagnosis;
    AsOf diagnosis_time;
    // Where ability stands still.
    std::optional<Belief> styled;
    std::optional<std::vector<MasteryRecord>> records;
    std::vector<bool> is_mastered;  // By node, by the records.
  };

  // `arguments` are those of the part's constructor.
  template <typename Part, typename... Arguments>
  const Part& CaughtUp(Progress<Part> Inference::* progress, const Arguments&... arguments) const;
  const MasteryTracker& Tracker() const;
  const std::vector<MasteryRecord>& StillRecords() const;
  const Belief& StyledPosterior() const;

  const Model* first_model_;  // All that `inference_` may point into.
  const Model* model_;
  StudentOptions options_;
  bool is_still_;
  bool has_later_answers_ = false;          // That were left out.
  mutable const Student* trunk_ = nullptr;  // Has the observations that come before these.
  mutable std::vector<Observation> observations_;
  mutable bool has_repeats_ = false;       // That the policy has yet to choose among.
  std::unordered_set<int64_t> attempted_;  // Exercises, unless every attempt counts.
  mutable Inference inference_;
};

}  // namespace cogd
