#include "model/networks/corrector/windows.h"

namespace cogd {
namespace {

// The places are among all answers.
enum WindowColumn : uint8_t {
  kWindowStart,
  kStudentStart,
  kFirstNew,
  kStudentEnd,
  kStudent,
  kNextWindow,
  kWindowColumnCount
};

// On the CPU it shares the memory, which is only read.
torch::Tensor Upload(const void* data, torch::IntArrayRef sizes, torch::Dtype type,
                     torch::Device device) {
  return torch::from_blob(const_cast<void*>(data), sizes, type).to(device);
}

}  // namespace

AnswerWindows::AnswerWindows(const CorrectorExamples& examples, torch::Device device) {
  const int64_t answers = std::ssize(examples.scores);
  inputs_ =
      Upload(examples.inputs.data(), {answers, Corrector::kInputCount}, torch::kFloat, device);
  scores_ = Upload(examples.scores.data(), {answers}, torch::kFloat, device);
  exercises_ = Upload(examples.exercises.data(), {answers}, torch::kInt, device).to(torch::kLong);
  const std::vector<int64_t>& starts = examples.starts;
  for (size_t student = 0; student + 1 < starts.size(); ++student) {
    first_windows_.push_back(count() +
                             (starts[student + 1] - starts[student] + kLength - 1) / kLength);
  }
  std::vector<int64_t> table;
  for (int64_t student = 0, window = 0; student + 1 < std::ssize(starts); ++student) {
    const int64_t end = starts[student + 1];
    for (int64_t start = starts[student]; start < end; start += kLength, ++window) {
      table.insert(table.end(), {start, starts[student], end - examples.new_counts[student], end,
                                 student, start + kLength < end ? window + 1 : count()});
    }
  }
  table_ = torch::tensor(table).view({-1, kWindowColumnCount}).to(device);
}

AnswerWindows::Batch AnswerWindows::Gather(const torch::Tensor& windows) const {
  const std::vector<torch::Tensor> columns = table_.index_select(0, windows).unbind(1);
  const torch::Tensor wanted =
      torch::arange(-1, kLength, windows.options()).unsqueeze(1) + columns[kWindowStart];
  const torch::Tensor with_last = wanted.clamp(columns[kStudentStart], columns[kStudentEnd] - 1);
  const torch::Tensor places = with_last.slice(0, 1);
  const torch::Tensor is_answer = wanted.slice(0, 1) == places;
  return {torch::embedding(inputs_, places),
          scores_.take(places),
          exercises_.take(with_last),
          is_answer,
          is_answer & (places >= columns[kFirstNew]),
          columns[kStudent],
          columns[kNextWindow]};
}

std::vector<torch::Tensor> AnswerWindows::InTurns(const std::function<bool(int)>& is_chosen) const {
  std::vector<std::vector<int64_t>> turns;
  for (int student = 0; student + 1 < std::ssize(first_windows_); ++student) {
    if (!is_chosen(student)) continue;
    for (int64_t turn = 0; first_windows_[student] + turn < first_windows_[student + 1]; ++turn) {
      if (turn == std::ssize(turns)) turns.emplace_back();
      turns[turn].push_back(first_windows_[student] + turn);
    }
  }
  std::vector<torch::Tensor> tensors;
  tensors.reserve(turns.size());
  for (const auto& turn : turns) tensors.push_back(torch::tensor(turn).to(table_.device()));
  return tensors;
}

}  // namespace cogd
