#include "cli/files/checked_responses.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "cli/files/fault_kinds.h"
#include "cli/files/suspect_ids.h"
#include "validation/checks.h"
#include "validation/errors.h"
#include "validation/packed_fields.h"

namespace cogd {
namespace {

constexpr double kNoOrder = std::numeric_limits<double>::infinity();

// A spooled response is these numbers as varints, its event id and choice, and then its packed
// fields.
enum SpooledNumber : uint8_t {
  kStudent,
  kExercise,
  kTime,
  kRevision,
  kLine,
  kConceptHash,
  kEventIdSize,
  kChoiceSize,
  kSpooledNumberCount
};
using SpooledNumbers = std::array<uint64_t, kSpooledNumberCount>;

}  // namespace

CheckedResponses::CheckedResponses(ResponseFile file)
    : file_(std::move(file)),
      goes_by_student_(!file_.rows().Has("event_id") || file_.rows().Has("order_id")) {}

absl::StatusOr<CheckedResponses> CheckedResponses::Read(const CourseFiles& files,
                                                        Account& account) {
  ABSL_ASSIGN_OR_RETURN(ResponseFile opened, ResponseFile::Open(files, account));
  CheckedResponses checked(std::move(opened));
  ResponseFile& file = checked.file_;
  FaultKinds kinds;
  const auto take = [&](const FileResponse& read, const absl::Status& fault) {
    const std::string_view id = read.event.response.exercise;
    const int exercise = checked.exercises_.Add(id.substr(0, kMaxIdBytes + 1));
    kinds.Add(exercise, file.rows().line(), fault);
    if (fault.ok()) return checked.Keep(read, exercise);
    checked.faults_.Add(file.rows().line(),
                        file.is_sheet() ? At("column " + Quoted(id), fault) : fault);
    return absl::OkStatus();
  };
  ABSL_RETURN_IF_ERROR(file.ForEach(take, account));
  ABSL_RETURN_IF_ERROR(kinds.Refuse(file, checked.exercises_.ids()));
  checked.Report(account);
  return checked;
}

absl::Status CheckedResponses::Keep(const FileResponse& read, int exercise) {
  const Response& response = read.event.response;
  const int64_t line = file_.rows().line();
  // A student's responses mostly come together.
  if (count_++ == 0 || students_.ids()[current_.student] != read.event.student_id) {
    current_.student = students_.Add(read.event.student_id);
    first_lines_.resize(students_.size(), line);
  }
  best_fraction_ = std::max(best_fraction_, response.Fraction());
  if (!response.time.is_given) untimed_.Add(line);
  const std::string& event_id = read.event.event_id;
  SpooledNumbers numbers{};
  numbers[kStudent] = current_.student;
  numbers[kExercise] = exercise;
  numbers[kTime] = std::bit_cast<uint64_t>(response.time);
  numbers[kRevision] = read.event.revision;
  numbers[kLine] = line;
  numbers[kConceptHash] = event_id.empty() ? file_.unused().ConceptHashOf(file_.rows()) : 0;
  numbers[kEventIdSize] = event_id.size();
  numbers[kChoiceSize] = read.event.choice.size();
  all_have_event_ids_ &= !event_id.empty();
  std::array<char, SortedSpool::kMaxRecordBytes> record;
  google::protobuf::io::ArrayOutputStream stream(record.data(), record.size());
  google::protobuf::io::CodedOutputStream out(&stream);
  for (const uint64_t number : numbers) out.WriteVarint64(number);
  out.WriteString(event_id);
  out.WriteString(read.event.choice);
  ForEachField(
      [&](const ResponseField& field, const auto& member) { PackField(field, member, out); },
      response);
  out.Trim();
  return spool_.Add({goes_by_student_ ? current_.student : 0, read.order.value_or(kNoOrder)},
                    {record.data(), static_cast<size_t>(out.ByteCount())});
}

void CheckedResponses::Report(Account& account) const {
  const std::string& name = file_.rows().name();
  account.Note(name, absl::StrCat("read ", Counted(count_, "response"), " of ",
                                  Counted(students_.size(), "student"), " to ",
                                  Counted(exercises_.size(), "exercise")));
  for (const std::string& warning : SuspectIds("student", students_.ids()))
    account.Warn(name, warning);
  for (const IdIndex* index : {&students_, &exercises_}) {
    std::vector<std::string> summaries;
    if (!file_.is_sheet())
      std::ranges::copy_if(index->ids(), std::back_inserter(summaries), NamesSummary);
    if (summaries.empty()) continue;
    account.Warn(
        name, absl::StrCat("these may be averages or totals, but are read as ",
                           index == &students_ ? "students: " : "exercises: ", SomeOf(summaries)));
  }
  if (const std::string& flag = file_.unused().order_flag(); !flag.empty()) {
    account.Warn(
        name, "attempts count in the order of the rows; to go by the unused column, add " + flag);
  }
  if (untimed_.count > 0 && untimed_.count < count_) {
    account.Warn(name,
                 absl::StrCat("no time is given for ", untimed_.count, " of the responses, as at ",
                              file_.rows().Place(untimed_.first_line),
                              "; they count as their students' latest, which distorts proficiency "
                              "if they are not, so give them times, even rough ones"));
  }
  if (count_ >= 5 && best_fraction_ > 0 && best_fraction_ <= 0.5) {
    account.Warn(name, "no score is above half of the full score; check that, or give --max-score");
  }
}

void CheckedResponses::ReportRepeats(Account& account) const {
  const TableReader& rows = file_.rows();
  if (copies_.count > 0) {
    account.Warn(rows.name(),
                 absl::StrCat("dropped ", Counted(copies_.count, "response"),
                              " as duplicates of earlier rows with the same order_id or another "
                              "concept, as at ",
                              rows.Place(copies_.first_line)));
  }
  if (simultaneous_.count > 0) {
    account.Warn(rows.name(),
                 absl::StrCat("kept ", Counted(simultaneous_.count, "response"),
                              " with the score and the time of an earlier attempt, as at ",
                              rows.Place(simultaneous_.first_line),
                              "; if such rows are one attempt, name the column that shows it with "
                              "--column concept_id=NAME, order_id=NAME or event_id=NAME"));
  }
}

absl::Status CheckedResponses::Rewind() {
  attempts_.Forget();
  copies_ = simultaneous_ = {};
  return spool_.Rewind();
}

absl::StatusOr<const CheckedResponse*> CheckedResponses::Next() {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string_view> record, spool_.Next());
    if (!record) return nullptr;
    google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(record->data()),
                                              static_cast<int>(record->size()));
    SpooledNumbers numbers{};
    if (!std::ranges::all_of(numbers, [&](uint64_t& each) { return in.ReadVarint64(&each); })) {
      return absl::DataLossError("a temporary file is damaged");
    }
    const auto student = static_cast<int>(numbers[kStudent]);
    if (goes_by_student_ && student != current_.student) attempts_.Forget();
    current_ = {.student = student,
                .response = {.exercise = static_cast<int>(numbers[kExercise]),
                             .time = std::bit_cast<ResponseTime>(numbers[kTime])},
                .event_id = record->substr(in.CurrentPosition(), numbers[kEventIdSize]),
                .choice = record->substr(in.CurrentPosition() + numbers[kEventIdSize],
                                         numbers[kChoiceSize]),
                .revision = static_cast<int64_t>(numbers[kRevision]),
                .line = static_cast<int64_t>(numbers[kLine])};
    std::ignore = in.Skip(static_cast<int>(current_.event_id.size() + current_.choice.size()));
    UnpackFields(in, current_.response);
    current_.done_line = (file_.rows().Has("order_id") ? first_lines_[student] : current_.line) - 1;
    if (goes_by_student_ && student + 1 < students_.size()) {
      current_.done_line = std::min(current_.done_line, first_lines_[student + 1] - 1);
    }
    if (!current_.event_id.empty() || NumberAttempt(numbers[kConceptHash])) return &current_;
  }
}

bool CheckedResponses::NumberAttempt(uint64_t concept_hash) {
  RowMarks marks{.concept_hash = concept_hash};
  if (spool_.key().order != kNoOrder) marks.order_id = spool_.key().order;
  const std::string_view exercise_id = exercises_.ids()[current_.response.exercise];
  const std::optional<uint32_t> attempt = attempts_.Next(
      students_.ids()[current_.student], current_.response.WithExercise(exercise_id), marks);
  if (!attempt) {
    copies_.Add(current_.line);
    return false;
  }
  current_.attempt = *attempt;
  if (*attempt > 0 && !marks.order_id && IsMoment(current_.response.time)) {
    simultaneous_.Add(current_.line);
  }
  return true;
}

absl::Status CheckedResponses::ForEach(
    absl::FunctionRef<absl::Status(const CheckedResponse&)> take) {
  ABSL_RETURN_IF_ERROR(Rewind());
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const CheckedResponse* response, Next());
    if (response == nullptr) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(take(*response));
  }
}

ResponseEvent CheckedResponses::EventOf(const CheckedResponse& checked) const {
  ResponseEvent event{students_.ids()[checked.student],
                      checked.response.WithExercise(exercises_.ids()[checked.response.exercise]),
                      std::string(checked.event_id), checked.revision};
  event.choice = checked.choice;
  if (event.event_id.empty()) event.event_id = DeriveEventId(event, checked.attempt);
  return event;
}

}  // namespace cogd
