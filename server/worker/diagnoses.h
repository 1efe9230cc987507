#pragma once

#include <deque>
#include <future>
#include <vector>

#include "model/student/diagnosis.h"
#include "storage/responses.h"

namespace cogd {

// Gives the diagnosis of each student of a data set in turn. Blocks of them are computed ahead, in
// parallel, while the caller stores the earlier ones.
class Diagnoses {
 public:
  // Both must outlive this.
  Diagnoses(const Model& model, const storage::TrainingData& read) : model_(&model), read_(&read) {}

  std::vector<Proficiency> Next();

 private:
  using Block = std::vector<std::vector<Proficiency>>;

  void StartBlock();

  const Model* model_;
  const storage::TrainingData* read_;
  int started_ = 0;  // How many students are in a block by now.
  std::deque<std::future<Block>> coming_;
  Block block_;
  size_t place_ = 0;
};

}  // namespace cogd
