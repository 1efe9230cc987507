#include "server/worker/diagnosis_stream.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "server/worker/idle_time.h"

namespace cogd {
namespace {

constexpr int kMaxBlockStudents = 256;
// Postgres stores a block in one burst, which calls have to wait for.
constexpr int kMaxBlockValues = 4000;
constexpr unsigned kMaxThreads = 16;
constexpr std::chrono::seconds kMaxWaitForBlock(3);

}  // namespace

DiagnosisStream::DiagnosisStream(const Model& model, const storage::TrainingData& read,
                                 storage::Handover* handover, bool honours_masteries,
                                 const storage::Inheritance* inheritance)
    : model_(&model),
      handover_(handover),
      honours_masteries_(honours_masteries),
      read_(&read),
      inheritance_(inheritance) {
  if (handover == nullptr) return;
  see_before_ = handover->see_student();
  recorded_ = handover->ReleaseRecorded();
}

DiagnosisStream::Outcome DiagnosisStream::Of(int student) const {
  const std::string& id = read_->data.students.ids()[student];
  const bool is_diagnosed =
      inheritance_ == nullptr || std::ranges::binary_search(inheritance_->student_ids, id);
  if (!is_diagnosed && !(see_before_ && handover_->Wants(id))) return {};
  std::vector<Response> answers = read_->data.ResponsesOf(student);
  StudentOptions options{read_->data.attempt_policy, read_->course.settings.mastery_threshold};
  if (!see_before_) return {Student(*model_, answers, options).Diagnose()};
  // This comes first, because the earlier model ties the answers to its own curves.
  std::vector<Observation> observations;
  if (is_diagnosed) observations = Observe(*model_, answers, options.attempt_policy);
  const Student before = see_before_(id, answers, recorded_[student]);
  Outcome outcome;
  const storage::CarriedMasteries& carried =
      outcome.carried.emplace(storage::Carry(before, answers));
  if (!is_diagnosed) return outcome;
  if (honours_masteries_) options.recorded = carried.records;
  const Student after(*model_, std::move(observations), options);
  outcome.diagnosis = after.Diagnose();
  outcome.movement = MovementOf(before, after, outcome.diagnosis);
  return outcome;
}

void DiagnosisStream::StartBlock() {
  const int count = std::min({kMaxBlockStudents, 1 + kMaxBlockValues / model_->tree.node_count(),
                              read_->data.students.size() - started_});
  coming_.push_back(InIdleTime([this, first = started_, count] {
    Block block(count);
    for (int place = 0; place < count && !is_abandoned_; ++place) block[place] = Of(first + place);
    return block;
  }));
  started_ += count;
}

bool DiagnosisStream::TakeBlock() {
  const unsigned threads = std::min(std::thread::hardware_concurrency(), kMaxThreads);
  while (coming_.size() <= threads && started_ < read_->data.students.size()) StartBlock();
  if (coming_.front().wait_for(kMaxWaitForBlock) != std::future_status::ready) return false;
  block_ = coming_.front().get();
  coming_.pop_front();
  place_ = 0;
  return true;
}

std::vector<Proficiency> DiagnosisStream::Next() {
  const int student = given_++;
  if (!is_abandoned_ && place_ == block_.size()) is_abandoned_ = !TakeBlock();
  Outcome outcome = is_abandoned_ ? Of(student) : std::move(block_[place_++]);
  movement_.Add(outcome.movement);
  if (outcome.carried) {
    handover_->Take(read_->data.students.ids()[student], *std::move(outcome.carried));
  }
  return std::move(outcome.diagnosis);
}

}  // namespace cogd
