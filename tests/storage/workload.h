#pragma once

#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/courses/deletion.h"
#include "storage/courses/groups.h"
#include "storage/feed/following.h"
#include "storage/imports/undo.h"
#include "storage/responses/answer_log.h"
#include "storage/responses/corrections.h"
#include "storage/responses/erasure.h"
#include "storage/training/retention.h"
#include "tests/storage/with_jobs.h"

namespace cogd::storage {

// Every operation of storage on one course. Batches and pages have fixed sizes, so a statement that
// reads the whole course each time grows with the square.
class Workload {
 public:
  Workload(Database& database, std::string id, int size)
      : database_(&database),
        id_(std::move(id)),
        size_(size),
        key_(Must(CreateCourse(database, id_, {.kept_models = 1})).key) {
    std::mt19937 random(1);
    for (int row = 0; row < size; ++row) {
      // One student has half of the answers, and all times are on three dates or quite apart.
      const int64_t micros = row % 4 == 0 ? (row % 3) * int64_t{86'400'000'000} : 1 + row;
      rows_.push_back({row % 2 == 0 ? StudentOf(row / 20) : "long",
                       {ExerciseOf(static_cast<int>(random() % (size / 10))), 1, 2, At(micros)},
                       DerivedId(absl::StrCat(random(), row))});
    }
  }

  int batch_count() const { return size_ / kBatch; }

  void StoreBatch(int batch) {
    if (batch == 0) first_import_ = Start();
    Write(batch, first_import_, [](ResponseEvent&) {});
    const std::string group = absl::StrCat("g", batch);
    std::vector<std::string> members;
    members.reserve(10);
    for (int member = 0; member < 10; ++member) members.push_back(StudentOf(10 * batch + member));
    Must(UpdateGroup(*database_, id_, group, {.student_ids = members}));
  }

  void UseEverything() {
    const int second_import = Start();
    Must(ReplaceTree(*database_, id_, ConceptTree({{"add"}, {"mul"}}), {}, second_import));
    Must(ReplacePrerequisites(*database_, id_, {{"mul", "add"}}, second_import));
    for (int batch = 0; batch < batch_count(); ++batch) {
      Write(batch, second_import,
            [](ResponseEvent& row) { row.revision = row.student_id == "long"; });
      EditCatalog(batch, second_import);
      UseLive(batch);
    }
    Must(FinishImport(*database_, id_, second_import, 0));
    Train();
    Train();
    Follow();
    ReadLists();
    Must(VoidResponses(*database_, id_, {.exercise_id = ExerciseOf(1)}, {}));
    Must(ApplyRetention(*database_, id_));
    Must(UndoImport(*database_, id_, second_import));
    Must(EraseStudent(*database_, id_, "long"));
    for (int batch = 0; batch < batch_count(); ++batch) {
      Write(batch, first_import_, [](ResponseEvent&) {});
      Must(EraseStudent(*database_, id_, StudentOf(batch)));
      if (batch % 2 == 0) Must(DeleteGroup(*database_, key_, absl::StrCat("g", batch)));
    }
  }

  void Delete() {
    Must(UndoImport(*database_, id_, first_import_));
    Must(DeleteCourse(*database_, id_));
  }

 private:
  static constexpr int kBatch = 200;
  static constexpr int kPage = 10;

  // Ids of one length sort as they were written, however many there are.
  static std::string StudentOf(int number) { return absl::StrCat("s", 100'000 + number); }
  static std::string ExerciseOf(int number) { return absl::StrCat("e", 100'000 + number); }

  int Start() { return static_cast<int>(Must(CreateImport(*database_, id_, {}))); }

  template <typename Edit>
  void Write(int batch, int import_id, const Edit& edit) {
    const auto own = std::span(rows_).subspan(static_cast<size_t>(batch) * kBatch, kBatch);
    std::vector<ResponseEvent> rows(own.begin(), own.end());
    for (ResponseEvent& row : rows) {
      row.import_id = import_id;
      edit(row);
    }
    Must(recorder_.Record(*database_, id_, rows));
  }

  void EditCatalog(int batch, int import_id) {
    std::vector<std::string> ids;
    ids.reserve(20);
    for (int exercise = 0; exercise < 20; ++exercise)
      ids.push_back(ExerciseOf(20 * batch + exercise));
    const auto label = [](const ConceptTree&, LabelsByExercise& labels) {
      for (auto& each : labels) each.second.given = {0};
      return absl::OkStatus();
    };
    const auto write = [](ExerciseRecords& records) {
      for (auto& each : records) each.second.text = "text";
      return absl::OkStatus();
    };
    for (const int sender : {import_id, import_id, batch % 2 * import_id}) {
      Must(EditLabels(*database_, id_, ids, label, sender));
      Must(EditExercises(*database_, id_, ids, std::vector(20, ExerciseFields{.text = true}), write,
                         sender));
    }
    Must(MeasureExercises(*database_, key_, ids, RecordDetail::kWhole));
    Must(ReadExercises(*database_, key_, ids, RecordDetail::kWhole));
  }

  void UseLive(int batch) {
    ResponseEvent twin = rows_[static_cast<size_t>(batch) * kBatch];
    twin.event_id = absl::StrCat("twin", batch);
    const std::vector<ResponseEvent> live = {twin,
                                             {"long", {"e1", 1}, absl::StrCat("live", batch)}};
    Must(recorder_.Record(*database_, id_, live));
    Must(ReadByEventId(*database_, key_, twin.student_id, {twin.event_id}));
    Must(VoidResponses(*database_, id_, {}, {twin.event_id, live[1].event_id}));
    Must(VoidResponses(*database_, id_, {.student_id = StudentOf(10 * batch + 1)}, {}));
    Must(ReadLiveResponses(*database_, id_, {StudentOf(batch)}));
    Must(ReadLiveResponses(*database_, id_, {StudentOf(batch), StudentOf(batch + 1)}));
    Must(ReadResponsesAmong(*database_, id_, {StudentOf(batch), StudentOf(batch + 1)}, "{(,)}"));
    Must(ReadRoster(*database_, key_, absl::StrCat("g", batch)));
    Must(ListGroups(*database_, key_, StudentOf(batch), "", kPage));
  }

  void Train() {
    Must(QueueJob(*database_, id_));
    const auto lease = Must(ClaimJob(*database_, kLeaseTime));
    if (!lease) throw std::runtime_error("there is no job to claim");
    Must(RenewLease(*database_, *lease, kLeaseTime, {}));
    const TrainingData read = Must(ReadTrainingData(*database_, id_));
    Must(ReadTrainingData(*database_, id_, read));
    Must(EraseStudent(*database_, id_, read.data.students.ids().back()));
    const int64_t version = Must(PublishModel(*database_, *lease, read, "bytes", {}, AnyDiagnosis));
    Must(ActivateModel(*database_, id_, version, /*pin=*/false));
    Must(ReadModelBytes(*database_, key_, version));
    Must(ReadLogStart(*database_, read.course, version));
    Must(ReadNorms(*database_, key_, version, 10));
    Must(GetModel(*database_, key_, version));
    Must(GetJob(*database_, key_, lease->job_id));
    Must(NoteModelUse(*database_, key_, 0));
  }

  // Every student gains masteries that are due at once.
  void Follow() {
    for (size_t count = 1; count > 0;) {
      const std::optional<Turn> turn = Must(StartTurn(*database_, id_, kPage, kLeaseTime));
      if (!turn) throw std::runtime_error("another has the turn");
      Findings findings{.flags = turn->flags};
      for (const StaleStudent& each : turn->students) {
        findings.student_ids.push_back(each.id);
        for (int due = 0; due < 10; ++due) {
          findings.changed.push_back({each.id, absl::StrCat("k", due), false, 1, due});
        }
        findings.gone.push_back({each.id, "mul"});
        findings.events.push_back({.kind = Event::Kind::kGained, .student_id = each.id});
      }
      Must(EndTurn(*database_, *turn, findings));
      Must(ReadFeedProgress(*database_, key_));
      Must(ListDueReviews(*database_, key_, {.student_ids = findings.student_ids, .limit = kPage}));
      count = turn->students.size();
    }
    ReadPages<RecordedMastery>([&](const RecordedMastery* last) {
      return Must(ListDueReviews(*database_, key_,
                                 {.after = last ? *last : RecordedMastery(), .limit = kPage}));
    });
    ReadPages<ListedEvent>([&](const ListedEvent* last) {
      const EventQuery query{last ? std::optional(last->number) : std::nullopt, {}, kPage};
      return Must(ListEvents(*database_, key_, query)).events;
    });
  }

  // `read` returns the page after an item, or the first page for null.
  template <typename Item, typename Read>
  static void ReadPages(const Read& read) {
    for (std::vector<Item> page = read(static_cast<const Item*>(nullptr)); !page.empty();) {
      page = read(&page.back());
    }
  }

  void ReadLists() {
    for (const ResponseQuery& query :
         {ResponseQuery{}, {.filter = {"long"}}, {.is_by_time = true}, {.start = 1}}) {
      ReadPages<ListedResponse>([&](const ListedResponse* last) {
        return Must(ListResponses(*database_, id_, query, last ? last->place : ListPlace{},
                                  10 * kPage))
            .responses;
      });
    }
    ReadPages<ResponseChange>([&](const ResponseChange* last) {
      return Must(ListChanges(*database_, id_, 0, last ? last->response.place : ListPlace{},
                              10 * kPage))
          .changes;
    });
    const LogStart start = Must(ReadLogStart(*database_, Must(GetCourse(*database_, id_)), 0));
    ReadPages<LoggedAnswer>([&](const LoggedAnswer* last) {
      return Must(ReadLog(*database_, start, last ? last->place : LogPlace{}, 10 * kPage)).answers;
    });
    ReadPages<std::string>([&](const std::string* last) {
      return Must(ListStudents(*database_, key_, last ? *last : "", kPage));
    });
    ReadPages<Group>([&](const Group* last) {
      return Must(ListGroups(*database_, key_, "", last ? last->id : "", 2));
    });
    ReadPages<Snapshot>([&](const Snapshot* last) {
      return Must(ListSnapshots(*database_, key_, {}, last ? last->key : SnapshotKey{}, kPage));
    });
    Must(ListSnapshots(*database_, key_, {.student_id = "long"}, {}, kPage));
    Must(MaxSnapshotSize(*database_, key_));
    Must(ListImports(*database_, key_, INT64_MAX, kPage));
    Must(ListJobs(*database_, key_, INT64_MAX, kPage));
    Must(ListModels(*database_, key_, INT64_MAX, kPage));
    Must(ReadCourseContent(*database_, id_));
    Must(ReadConcepts(*database_, id_, /*with_embeddings=*/true));
    Must(FindUnanswered(*database_, key_, {"e1", "none"}));
    Course course = Must(GetCourse(*database_, id_));
    course.settings.attempt_policy = AttemptPolicy::kFirst;
    Must(CountLeftOut(*database_, course));
  }

  Database* database_;
  std::string id_;
  int size_;
  int64_t key_;
  int first_import_ = 0;
  std::vector<ResponseEvent> rows_;
  Recorder recorder_;
};

}  // namespace cogd::storage
