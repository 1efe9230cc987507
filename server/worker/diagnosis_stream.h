#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <optional>
#include <vector>

#include "model/student/movement.h"
#include "storage/feed/handover.h"
#include "storage/training/training_data.h"

namespace cogd {

// Gives the diagnosis of each student of a data set in turn. Blocks of them are computed ahead, in
// parallel and at idle priority, while the caller stores the earlier ones. The caller has a
// transaction open, so if those threads starve, it does the rest itself.
class DiagnosisStream {
 public:
  // All must outlive this. It gives the `handover`, which was prepared with `read`, each student's
  // masteries under the earlier model. Without one, it measures no movement. A student who keeps an
  // inherited snapshot gets no diagnosis.
  DiagnosisStream(const Model& model, const storage::TrainingData& read,
                  storage::Handover* handover, bool honours_masteries,
                  const storage::Inheritance* inheritance = nullptr);

  ~DiagnosisStream() { is_abandoned_ = true; }

  std::vector<Proficiency> Next();
  // Of the students so far, from the earlier model.
  const Movement& movement() const { return movement_; }

 private:
  struct Outcome {
    std::vector<Proficiency> diagnosis;
    Movement movement;
    std::optional<storage::CarriedMasteries> carried;
  };
  using Block = std::vector<Outcome>;

  Outcome Of(int student) const;
  void StartBlock();
  bool TakeBlock();

  const Model* model_;
  storage::Handover* handover_;
  storage::SeeStudent see_before_;
  std::vector<std::vector<MasteryRecord>> recorded_;  // By student, for the earlier model.
  bool honours_masteries_;                            // Those of the earlier model.
  const storage::TrainingData* read_;
  const storage::Inheritance* inheritance_;
  Movement movement_;
  int started_ = 0;  // How many students are in a block by now.
  int given_ = 0;
  std::atomic<bool> is_abandoned_ = false;  // Then the threads stop.
  std::deque<std::future<Block>> coming_;
  Block block_;
  size_t place_ = 0;
};

}  // namespace cogd
