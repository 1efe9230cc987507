#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <vector>

#include "model/student/diagnosis.h"
#include "storage/responses/responses.h"

namespace cogd {

// Gives the diagnosis of each student of a data set in turn. Blocks of them are computed ahead, in
// parallel and at idle priority, while the caller stores the earlier ones. The caller has a
// transaction open, so if those threads starve, it does the rest itself.
class Diagnoses {
 public:
  // Both must outlive this.
  Diagnoses(const Model& model, const storage::TrainingData& read) : model_(&model), read_(&read) {}

  ~Diagnoses() { is_abandoned_ = true; }

  std::vector<Proficiency> Next();

 private:
  using Block = std::vector<std::vector<Proficiency>>;

  std::vector<Proficiency> Of(int student) const;
  void StartBlock();
  bool TakeBlock();

  const Model* model_;
  const storage::TrainingData* read_;
  int started_ = 0;  // How many students are in a block by now.
  int given_ = 0;
  std::atomic<bool> is_abandoned_ = false;  // Then the threads stop.
  std::deque<std::future<Block>> coming_;
  Block block_;
  size_t place_ = 0;
};

}  // namespace cogd
