#include "server/worker/diagnoses.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "server/worker/idle_time.h"

namespace cogd {
namespace {

constexpr int kMaxBlockStudents = 256;
constexpr int kMaxBlockValues = 50'000;
constexpr unsigned kMaxThreads = 16;

}  // namespace

void Diagnoses::StartBlock() {
  const int count = std::min({kMaxBlockStudents, kMaxBlockValues / model_->tree.node_count(),
                              read_->data.students.size() - started_});
  coming_.push_back(InIdleTime([this, first = started_, count] {
    Block block(count);
    for (int place = 0; place < count; ++place) {
      block[place] = Diagnose(*model_, Observe(*model_, read_->data.responses[first + place]),
                              read_->course.settings.mastery_threshold);
    }
    return block;
  }));
  started_ += count;
}

std::vector<Proficiency> Diagnoses::Next() {
  if (place_ == block_.size()) {
    const unsigned threads = std::min(std::thread::hardware_concurrency(), kMaxThreads);
    while (coming_.size() <= threads && started_ < read_->data.students.size()) StartBlock();
    block_ = coming_.front().get();
    coming_.pop_front();
    place_ = 0;
  }
  return std::move(block_[place_++]);
}

}  // namespace cogd
