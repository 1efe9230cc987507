#include "storage/feed/handover.h"

#include <algorithm>
#include <optional>

#include <absl/strings/str_cat.h>

#include "storage/feed/carried_rows.h"
#include "storage/feed/following.h"
#include "storage/responses/answer_log.h"
#include "storage/responses/changed_students.h"
#include "storage/responses/responses.h"

namespace cogd::storage {
namespace {

constexpr int kStudentsPerRead = 200;
// Each round of catching up is shorter than the one before, unless writes outrun it.
constexpr int kMaxRounds = 4;
constexpr int kFewStudents = 20;

std::vector<std::vector<std::string>> SplitIntoReads(const std::vector<std::string>& student_ids) {
  std::vector<std::vector<std::string>> reads;
  for (auto first = student_ids.begin(); first != student_ids.end();) {
    const auto last = std::ranges::next(first, kStudentsPerRead, student_ids.end());
    reads.emplace_back(std::exchange(first, last), last);
  }
  return reads;
}

std::vector<std::string> ChangedBetween(Transaction& transaction, const Course& earlier,
                                        const Course& later) {
  if (later.watermark == earlier.watermark) return {};
  return ToVector<std::string>(Run(transaction,
                                   "SELECT ARRAY(" + ChangedStudentsSql("$2", "$3") + ")",
                                   later.key, earlier.watermark, later.watermark)
                                   .one_field_ref());
}

}  // namespace

absl::StatusOr<Handover> Handover::Prepare(const Database& database, std::string_view course_id,
                                           Outgoing outgoing, const TrainingData* read,
                                           const Inheritance* inheritance) {
  Database own = database;
  ABSL_ASSIGN_OR_RETURN(const Course course, GetCourse(own, course_id));
  Handover handover(own, course, std::move(outgoing));
  if (course.active_model_version == 0) return handover;
  absl::StatusOr<SeeStudent> see_student = handover.outgoing_(course);
  // A model that cannot serve has granted nothing, and must not block the one that replaces it.
  if (absl::IsDataLoss(see_student.status())) return handover;
  ABSL_ASSIGN_OR_RETURN(handover.see_student_, std::move(see_student));
  if (!handover.see_student_) return handover;
  // A mastery may rest on attempts that do not count, which a data set lacks.
  if (read != nullptr && read->data.left_out == 0 && !IsLogRewritten(read->course, course)) {
    handover.course_.watermark = read->course.watermark;
    if (inheritance != nullptr && inheritance->model_version == course.active_model_version &&
        SnapshotBasis(course) == SnapshotBasis(read->course)) {
      ABSL_RETURN_IF_ERROR(handover.FindWanted(*inheritance));
    }
    ABSL_RETURN_IF_ERROR(handover.ReadRecorded(read->data));
  } else {
    ABSL_RETURN_IF_ERROR(handover.JudgeAll());
    if (read != nullptr) {
      handover.recorded_ = ColumnOf(read->data.students.ids(), [&](const std::string& id) {
        return handover.by_student_[id].records;
      });
    }
  }
  ABSL_RETURN_IF_ERROR(handover.CatchUp());
  return handover;
}

absl::Status Handover::JudgeAll() {
  for (std::string last;;) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                          ListStudents(database_, course_.key, last, kStudentsPerRead));
    if (ids.empty()) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(Judge(ids, by_student_));
    last = ids.back();
  }
}

// The feed has recorded what the outgoing model finds. Unless it is behind, it shows for whom that
// differs from what the model was handed.
absl::Status Handover::FindWanted(const Inheritance& inheritance) {
  ABSL_ASSIGN_OR_RETURN(const FeedProgress progress, ReadFeedProgress(database_, course_.key));
  if (!progress.has_followed_course || progress.model_version != course_.active_model_version) {
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(
      std::vector<std::string> wanted,
      SelectAll(
          database_, +[](pqxx::row_ref row) { return row[0].as<std::string>(); }, R"sql(
          SELECT DISTINCT student_id FROM (
              SELECT student_id, concept_id, unix_micros(due_at) AS fade_time
              FROM masteries WHERE course_key = $1
              UNION ALL
              SELECT student_id, handed.* FROM carried_masteries, unnest(concept_ids, fade_times) handed
              WHERE course_key = $1 AND model_version = $2 AND mastery_threshold = $3) AS either
          GROUP BY student_id, concept_id, fade_time HAVING count(*) = 1)sql",
          course_.key, course_.active_model_version, course_.settings.mastery_threshold));
  wanted.insert(wanted.end(), inheritance.student_ids.begin(), inheritance.student_ids.end());
  std::ranges::sort(wanted);
  wanted_ = std::move(wanted);
  return absl::OkStatus();
}

absl::Status Handover::ReadRecorded(const DataSet& data) {
  const std::string sql = absl::StrCat("SELECT student_id,", kCarriedColumns, R"sql(
      FROM carried_masteries
      WHERE course_key = $1 AND model_version = $2 AND mastery_threshold = $3
        AND student_id = ANY ($4::text[]))sql");
  const auto convert = +[](pqxx::row_ref row) {
    return std::pair(row["student_id"].as<std::string>(), ToCarried(row));
  };
  recorded_.resize(data.students.size());
  for (const std::vector<std::string>& ids :
       SplitIntoReads(wanted_ ? *wanted_ : data.students.ids())) {
    ABSL_ASSIGN_OR_RETURN(const auto page, SelectAll(database_, convert, sql, course_.key,
                                                     course_.active_model_version,
                                                     course_.settings.mastery_threshold, ids));
    for (const auto& [id, carried] : page) {
      if (const std::optional<int> student = data.students.Find(id)) {
        recorded_[*student] = StandingRecords(carried, data.ResponsesOf(*student));
      }
    }
  }
  return absl::OkStatus();
}

void Handover::Take(const std::string& student_id, CarriedMasteries carried) {
  if (!by_student_.contains(student_id)) by_student_[student_id] = std::move(carried);
}

absl::Status Handover::CheckUnchanged(const Course& now) const {
  if (now.key == course_.key && now.postgres_run == course_.postgres_run &&
      now.active_model_version == course_.active_model_version) {
    return absl::OkStatus();
  }
  return absl::AbortedError("another model became active meanwhile; try again");
}

absl::Status Handover::Judge(const std::vector<std::string>& student_ids, ByStudent& found,
                             Transaction* transaction) {
  for (const std::vector<std::string>& ids : SplitIntoReads(student_ids)) {
    ABSL_ASSIGN_OR_RETURN(LiveResponses stored,
                          transaction != nullptr ? ReadLiveResponses(*transaction, course_, ids)
                                                 : ReadLiveResponses(database_, course_.id, ids));
    for (size_t place = 0; place < ids.size(); ++place) {
      ABSL_RETURN_IF_ERROR(database_.CheckCancellation());
      std::vector<Response>& attempts = stored.by_student[place];
      found[ids[place]] =
          Carry(see_student_(ids[place], attempts, stored.recorded[place]), attempts);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Handover::JudgeChanged() {
  ABSL_ASSIGN_OR_RETURN(Course now, GetCourse(database_, course_.id));
  ABSL_RETURN_IF_ERROR(CheckUnchanged(now));
  // The rows say under which threshold they were found, so all must be found under the same.
  now.settings = course_.settings;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<std::string> changed,
      Transact<Autocommit>(database_, [&](Transaction& transaction) {
        return absl::StatusOr<std::vector<std::string>>(ChangedBetween(transaction, course_, now));
      }));
  if (!changed.empty()) {
    ABSL_ASSIGN_OR_RETURN(SeeStudent newer, outgoing_(now));
    if (newer) see_student_ = std::move(newer);
    ABSL_RETURN_IF_ERROR(Judge(changed, by_student_));
  }
  course_ = std::move(now);
  return std::ssize(changed);
}

absl::Status Handover::CatchUp() {
  for (int round = 0; see_student_ && round < kMaxRounds; ++round) {
    ABSL_ASSIGN_OR_RETURN(const int64_t changed, JudgeChanged());
    if (changed <= kFewStudents) break;
  }
  return absl::OkStatus();
}

void Handover::Write(Transaction& transaction, int64_t model_version) {
  const bool shares_scale = !Run(transaction, R"sql(
      SELECT FROM models
      WHERE course_key = $1 AND model_version = $2 AND scale_version = (
          SELECT scale_version FROM models WHERE course_key = $1 AND model_version = $3))sql",
                                 course_.key, model_version, course_.active_model_version)
                                 .empty();
  if (!shares_scale) see_student_ = nullptr;
  if (!see_student_) return;
  Run(transaction, "DELETE FROM carried_masteries WHERE course_key = $1 AND model_version = $2",
      course_.key, model_version);
  InsertCarried(transaction, course_.key, model_version, course_.settings.mastery_threshold,
                by_student_);
  if (!wanted_) return;
  const std::vector<std::string> judged = ColumnOf(by_student_, &ByStudent::value_type::first);
  Run(transaction,
      absl::StrCat("INSERT INTO carried_masteries SELECT $1, $2, student_id, mastery_threshold,",
                   kCarriedColumns, R"sql( FROM carried_masteries
          WHERE course_key = $1 AND model_version = $3 AND student_id <> ALL ($4::text[]))sql"),
      course_.key, model_version, course_.active_model_version, judged);
}

absl::Status Handover::Finish(Transaction& transaction, const Course& locked,
                              int64_t model_version) {
  ABSL_RETURN_IF_ERROR(CheckUnchanged(locked));
  if (!see_student_) return absl::OkStatus();
  const std::vector<std::string> changed = ChangedBetween(transaction, course_, locked);
  ByStudent late;
  ABSL_RETURN_IF_ERROR(Judge(changed, late, &transaction));
  DeleteCarried(transaction, course_.key, changed, model_version);
  InsertCarried(transaction, course_.key, model_version, course_.settings.mastery_threshold, late);
  if (locked.erasure_count == first_erasure_count_) return absl::OkStatus();
  Run(transaction, R"sql(
      DELETE FROM carried_masteries own
      WHERE course_key = $1 AND model_version = $2
        AND (SELECT true FROM responses WHERE course_key = $1 AND student_id = own.student_id
             ORDER BY answered_at LIMIT 1) IS NULL)sql",
      course_.key, model_version);
  return absl::OkStatus();
}

}  // namespace cogd::storage
