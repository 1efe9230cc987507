#include "server/rpc/services/query_input.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "messages/response_messages.h"
#include "model/course/cancellation.h"
#include "storage/courses/groups.h"

namespace cogd {
namespace {

// After this long, a call reads the students that other calls are using for itself.
constexpr std::chrono::milliseconds kMaxWaitForStudents(100);

// The reader whose log the students of a call follow. A call that names a model has one only where
// that costs it little.
absl::StatusOr<std::shared_ptr<LiveReader>> CaughtUpReader(Call& call,
                                                           const storage::Course& course,
                                                           const ModelCache::View& view,
                                                           int64_t pinned_version) {
  LiveCourses& live = call.backend().live;
  const ModelCache::View active =
      pinned_version == 0 ? view : call.backend().models.Peek(course, 0);
  if (active == nullptr || !active->model) return nullptr;
  std::shared_ptr<LiveReader> reader = live.ReaderOf(course, active);
  if (pinned_version != 0 && !reader->IsNear(course)) return nullptr;
  ABSL_RETURN_IF_ERROR(reader->CatchUp(call.database(), course));
  return reader;
}

// All calls take their turns in one order, so that no two wait for each other.
bool TakeTurns(StudentCache& cache, const StudentCache::Students& kept,
               std::vector<StudentTurn>& turns) {
  std::vector<size_t> places(kept.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](size_t place) { return kept[place].get(); });
  const auto end = std::chrono::steady_clock::now() + kMaxWaitForStudents;
  return std::ranges::all_of(places, [&](size_t place) {
    if (kept[place] == nullptr) return true;
    if (!kept[place]->turn.try_lock_until(end)) return false;
    turns[place] = StudentTurn(kept[place], &cache);
    return true;
  });
}

StudentTurn FirstTurn(const std::string& student_id, const StudentBasis& basis,
                      storage::LiveResponses& read, size_t place, StudentCache* cache) {
  const auto student = std::make_shared<KeptStudent>(student_id, basis, read, place);
  student->turn.lock();
  // The id of a student without answers may be that of an erased one.
  if (cache == nullptr || student->is_spoilt() || student->stored().attempts().empty()) {
    return {student, nullptr};
  }
  cache->Keep(student, basis.served.log);
  return {student, cache};
}

// `kept` has a student or null for each id, and `cache` is null if none is to be kept. Returns
// nothing if one of `kept` cannot be used.
absl::StatusOr<std::optional<QueryInput>> ReadWith(Call& call, StudentCache* cache,
                                                   const StudentCache::Students& kept,
                                                   const std::vector<std::string>& student_ids,
                                                   int64_t pinned_version) {
  std::vector<std::string> unread;
  for (size_t place = 0; place < kept.size(); ++place) {
    if (kept[place] == nullptr) unread.push_back(student_ids[place]);
  }
  storage::LiveResponses read;
  if (unread.empty()) {
    ABSL_ASSIGN_OR_RETURN(read.course, call.FindCourse());
  } else {
    ABSL_ASSIGN_OR_RETURN(read, storage::ReadLiveResponses(call.database(), call.course_id(),
                                                           unread, pinned_version));
  }
  ABSL_ASSIGN_OR_RETURN(const auto view, ViewWithModel(call, read.course, pinned_version));
  std::shared_ptr<LiveReader> reader;
  if (pinned_version == 0 || cache != nullptr) {
    ABSL_ASSIGN_OR_RETURN(reader, CaughtUpReader(call, read.course, view, pinned_version));
  }

  QueryInput input{{view}, read.course, std::vector<StudentTurn>(kept.size())};
  if (cache != nullptr && !TakeTurns(*cache, kept, input.students)) return std::nullopt;
  // This comes after the turns, so that it is no older than what the students have seen.
  if (pinned_version == 0) {
    static_cast<LiveView&>(input) = reader->Prepare(read.course);
  } else if (reader != nullptr) {
    input.log = reader->Prepare(read.course).log;
  }
  // A call that began later may have had its turn first.
  for (const std::shared_ptr<KeptStudent>& student : kept) {
    if (student) input.course.watermark = std::max(input.course.watermark, student->watermark());
  }
  const StudentBasis basis{input.course, input, reader.get(), pinned_version};
  bool is_whole = true;
  for (const std::shared_ptr<KeptStudent>& student : kept) {
    if (student && !student->Follow(basis)) is_whole = false;
  }
  for (size_t place = 0, next = 0; is_whole && place < kept.size(); ++place) {
    if (kept[place] != nullptr) continue;
    ThrowIfCancelled();
    input.students[place] = FirstTurn(student_ids[place], basis, read, next++, cache);
    is_whole = input.course.watermark == read.course.watermark ||
               input.students[place].kept().Follow(basis);
  }
  if (!is_whole) return std::nullopt;
  call.backend().metrics->CountStudentReads(std::ssize(kept) - std::ssize(unread),
                                            std::ssize(unread));
  return input;
}

absl::StatusOr<QueryInput> ReadAnew(Call& call, StudentCache* cache,
                                    const std::vector<std::string>& student_ids,
                                    int64_t pinned_version) {
  ABSL_ASSIGN_OR_RETURN(std::optional<QueryInput> input,
                        ReadWith(call, cache, StudentCache::Students(student_ids.size()),
                                 student_ids, pinned_version));
  if (!input) return absl::InternalError("students who were just read are out of date");
  return *std::move(input);
}

QueryInput WithNobody(LiveView served, storage::Course course) {
  QueryInput input{std::move(served), std::move(course)};
  storage::LiveResponses nothing{input.course, {{}}, {{}}, {{}}};
  input.students.push_back(FirstTurn("", {input.course, input, nullptr, 0}, nothing, 0, nullptr));
  return input;
}

// Only a frozen model can do with an old row, since others' answers change the active one.
absl::StatusOr<QueryInput> WithoutStudent(Call& call, int64_t pinned_version) {
  ABSL_ASSIGN_OR_RETURN(storage::Course course,
                        pinned_version == 0
                            ? call.FindCourse()
                            : call.backend().recent_courses.Get(call.database(), call.course_id()));
  ABSL_ASSIGN_OR_RETURN(const auto view, ViewWithModel(call, course, pinned_version));
  LiveView served{view};
  if (pinned_version == 0) {
    ABSL_ASSIGN_OR_RETURN(const auto reader, CaughtUpReader(call, course, served.view, 0));
    served = reader->Prepare(course);
  }
  return WithNobody(std::move(served), std::move(course));
}

// `stored` lacks the response if it was written after the student was read.
void AddStored(const Response& response, const std::vector<Response>& stored, SentAnswers& sent) {
  const auto micros_of = [](const Response& each) -> int64_t { return each.time.unix_micros; };
  sent.attempts.push_back(response);
  for (const Response& each :
       std::ranges::equal_range(stored, micros_of(response), {}, micros_of)) {
    const auto place = static_cast<size_t>(&each - stored.data());
    if (each != response || std::ranges::count(sent.stored_places, place) > 0) continue;
    sent.attempts.back().then = each.then;
    sent.stored_places.push_back(place);
    return;
  }
}

}  // namespace

absl::StatusOr<ModelCache::View> ViewWithModel(Call& call, const storage::Course& course,
                                               int64_t pinned_version) {
  if (pinned_version < 0) return BadField("model_version", "is negative");
  ABSL_ASSIGN_OR_RETURN(auto view, call.ViewOf(course, pinned_version));
  if (!view->model || view->catalog.tree.node_count() == 0) {
    return WithReason("NO_MODEL",
                      absl::FailedPreconditionError(absl::StrCat(
                          "course \"", course.id,
                          "\" has no concepts; send them with UpdateConceptTree or `cogd import "
                          "--concepts`")));
  }
  return view;
}

absl::StatusOr<std::vector<std::string>> StudentsOnPage(Call& call, int64_t course_key,
                                                        const std::string& group_id,
                                                        const Page& page) {
  if (group_id.empty()) {
    if (const auto& covered = call.scope().student_ids) return page.Fetch(*covered);
    return storage::ListStudents(call.database(), course_key, page.after().id, page.fetch_limit());
  }
  ABSL_RETURN_IF_ERROR(CheckId("group_id", group_id));
  ABSL_ASSIGN_OR_RETURN(const storage::Roster roster,
                        storage::ReadRoster(call.database(), course_key, group_id));
  return page.Fetch(roster.student_ids);
}

absl::StatusOr<QueryInput> ReadQueryInput(Call& call, const std::vector<std::string>& student_ids,
                                          int64_t model_version) {
  StudentCache& cache = call.backend().live.students();
  if (!cache.is_enabled()) return ReadAnew(call, nullptr, student_ids, model_version);
  ABSL_ASSIGN_OR_RETURN(
      std::optional<QueryInput> input,
      ReadWith(call, &cache, cache.Find(call.course_id(), model_version, student_ids), student_ids,
               model_version));
  if (!input) return ReadAnew(call, &cache, student_ids, model_version);
  return *std::move(input);
}

absl::StatusOr<QueryInput> ScanQueryInput(Call& call, const std::vector<std::string>& student_ids) {
  return ReadAnew(call, nullptr, student_ids, 0);
}

absl::StatusOr<QueryInput> ScanGroup(Call& call, const storage::Course& course,
                                     const std::vector<std::string>& student_ids) {
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course));
  const int concept_count = view->catalog.tree.node_count();
  if (std::ssize(student_ids) * concept_count > kMaxSummaryEntries) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the group has ", student_ids.size(), " students, but with ", concept_count,
        " concepts a summary can cover ", kMaxSummaryEntries / concept_count, "; split the group"));
  }
  return ScanQueryInput(call, student_ids);
}

absl::StatusOr<ModelCache::View> ReadTrainedView(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(auto view, ViewWithModel(call, course, 0));
  if (view->model_version == 0) return NoModelError(call.database(), course);
  return view;
}

absl::StatusOr<LiveView> ReadLiveView(Call& call, const storage::Course& course,
                                      int64_t model_version) {
  if (model_version != 0) {
    ABSL_ASSIGN_OR_RETURN(const auto frozen, ViewWithModel(call, course, model_version));
    return LiveView{frozen};
  }
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course));
  if (!view->model) return LiveView{view};
  ABSL_ASSIGN_OR_RETURN(const auto reader, CaughtUpReader(call, course, view, 0));
  return reader->Prepare(course);
}

absl::StatusOr<QueryInput> ReadTestInput(Call& call, const std::string& student_id,
                                         int64_t model_version) {
  if (student_id.empty()) {
    absl::StatusOr<QueryInput> input = WithoutStudent(call, model_version);
    if (!absl::IsUnavailable(input.status())) return input;
    const auto recalled = call.backend().models.Recall(call.course_id(), model_version);
    if (!recalled) return input;
    const auto& [course, view] = *recalled;
    if (!view->model) return input;
    return WithNobody(model_version == 0
                          ? call.backend().live.ReaderOf(course, view)->Prepare(course)
                          : LiveView{view},
                      course);
  }
  ABSL_RETURN_IF_ERROR(CheckId("student_id", student_id));
  return ReadQueryInput(call, {student_id}, model_version);
}

std::optional<QueryInput> PeekTestInput(Call& call, int64_t model_version) {
  if (model_version <= 0) return std::nullopt;
  std::optional<storage::Course> course = call.backend().recent_courses.Peek(call.course_id());
  if (!course) return std::nullopt;
  const std::shared_ptr<const CourseView> view = call.backend().models.Peek(*course, model_version);
  if (view == nullptr || !view->model || view->catalog.tree.node_count() == 0) return std::nullopt;
  return WithNobody({view}, *std::move(course));
}

absl::StatusOr<SentAnswers> ReadAnswers(
    Call& call, const std::string& student_id,
    const google::protobuf::RepeatedPtrField<v1::Answer>& answers, const QueryInput& input) {
  std::vector<Response> attempts;
  std::vector<std::string> event_ids;
  attempts.reserve(answers.size());
  for (int i = 0; i < answers.size(); ++i) {
    absl::StatusOr<Response> attempt = FromProto(answers[i]);
    ABSL_RETURN_IF_ERROR(At("answers", i, attempt.status()));
    attempts.push_back(*std::move(attempt));
    if (!answers[i].event_id().empty()) event_ids.push_back(answers[i].event_id());
  }
  if (event_ids.empty()) return SentAnswers{std::move(attempts)};
  std::map<std::string, StoredEvent> recorded;
  if (!student_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(
        recorded, storage::ReadByEventId(call.database(), input.course.key, student_id, event_ids));
  }
  SentAnswers sent{.have_event_ids = true};
  std::set<std::string_view> seen;
  for (int i = 0; i < answers.size(); ++i) {
    const std::string& id = answers[i].event_id();
    if (!id.empty() && !seen.insert(id).second) continue;
    const auto found = recorded.find(id);
    if (found == recorded.end()) {
      sent.attempts.push_back(std::move(attempts[i]));
    } else if (!found->second.is_voided) {
      // It stays among the sent ones, which are what a test counts as its own.
      AddStored(found->second.event.response, input.students.front()->attempts(), sent);
    }
  }
  return sent;
}

}  // namespace cogd
