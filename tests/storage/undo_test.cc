#include "storage/imports/undo.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/admin/backup.h"
#include "storage/postgres/migrate.h"
#include "storage/responses/corrections.h"
#include "storage/responses/erasure.h"
#include "tests/storage/with_jobs.h"

namespace cogd::storage {
namespace {

using ::testing::FieldsAre;

// All that an import can change.
struct Contents {
  std::map<std::string, std::pair<int64_t, std::optional<double>>> grades;  // By event id.
  std::vector<Concept> concepts;
  std::vector<Prerequisite> prerequisites;
  LabelsByExercise labels;
  ExerciseRecords records;
};

class Undo : public Jobs {
 protected:
  int Draw(int count) { return static_cast<int>(random() % count); }

  Contents Stored() {
    Contents stored;
    for (const ListedResponse& each :
         Must(ListResponses(database, "maths", {.filter = {"cy"}, .with_voided = true}, {}, 999))
             .responses) {
      const ResponseEvent& event = each.stored.event;
      stored.grades[event.event_id] = {event.revision, each.stored.is_voided
                                                           ? std::nullopt
                                                           : std::optional(event.response.score)};
    }
    const CourseContent catalog = Must(ReadCourseContent(database, "maths"));
    stored.concepts = catalog.tree.concepts();
    stored.prerequisites = catalog.records.prerequisites;
    stored.labels = catalog.labels;
    stored.records = Must(ReadExercises(database, key, {"e0", "e1", "e2"}, RecordDetail::kWhole));
    return stored;
  }

  void SetLabel(int import_id, const std::string& exercise_id, int leaf) {
    const auto edit = [&](const ConceptTree&, LabelsByExercise& labels) {
      labels[exercise_id] = {.given = {leaf}};
      return absl::OkStatus();
    };
    Must(EditLabels(database, "maths", {exercise_id}, edit, import_id));
  }

  void SendResponses(int import_id) {
    std::vector<ResponseEvent> batch(1 + Draw(4));
    for (ResponseEvent& each : batch) {
      const int revision = std::max(Draw(6) - 2, 0);
      each = {"cy", {"e1", 1.0 * revision, 9}, absl::StrCat(first_event + Draw(8)), revision};
    }
    const Receipt receipt = import_id == 0 ? Record(batch) : Send(import_id, batch);
    for (size_t i = 0; i < batch.size(); ++i) {
      const bool is_voided = receipt.outcomes[i] == EventOutcome::kDuplicateOfVoided;
      log.emplace_back(import_id, [sent = batch[i], is_voided](Contents& contents) {
        auto& [revision, score] =
            contents.grades.try_emplace(sent.event_id, -1, std::nullopt).first->second;
        if (sent.revision <= revision) return;
        revision = sent.revision;
        score = is_voided ? std::nullopt : std::optional(sent.response.score);
      });
    }
  }

  void SendRecord(int import_id, const std::string& id) {
    const ExerciseFields fields{.text = Draw(2) == 0,
                                .status = Draw(2) == 0,
                                .difficulty = Draw(3) == 0,
                                .embedding = Draw(3) == 0};
    const auto edit = [id, fields, value = Draw(3)](ExerciseRecords& records) {
      ExerciseRecord& record = records[id];
      if (fields.text) record.text = std::string(value, '"');
      if (fields.status) record.is_retired = value == 1;
      if (fields.difficulty) record.expected_score = value / 3.0;
      if (fields.embedding) record.embedding.assign(value == 0 ? 0 : 2, static_cast<float>(value));
      return absl::OkStatus();
    };
    Must(EditExercises(database, "maths", {id}, {fields}, edit, import_id));
    log.emplace_back(import_id, [edit](Contents& contents) { Must(edit(contents.records)); });
  }

  // An `import_id` of 0 is a write through the API.
  void WriteSomething(int import_id) {
    const std::string exercise = absl::StrCat("e", Draw(3));
    const int kind = Draw(8);
    if (kind == 0) {
      const std::vector<Concept> concepts = {{"add"}, {"mul"}, {absl::StrCat("extra", Draw(3))}};
      Must(ReplaceTree(database, "maths", ConceptTree(concepts), {}, import_id));
      log.emplace_back(import_id, [=](Contents& contents) { contents.concepts = concepts; });
    } else if (kind == 1) {
      const std::vector<Prerequisite> list(Draw(2), {"mul", "add"});
      Must(ReplacePrerequisites(database, "maths", list, import_id));
      log.emplace_back(import_id, [=](Contents& contents) { contents.prerequisites = list; });
    } else if (kind == 2) {
      const int leaf = Draw(2);
      SetLabel(import_id, exercise, leaf);
      log.emplace_back(import_id,
                       [=](Contents& contents) { contents.labels[exercise] = {.given = {leaf}}; });
    } else if (kind <= 4) {
      SendRecord(import_id, exercise);
    } else {
      SendResponses(import_id);
    }
  }

  void VoidSomething() {
    const std::string id = absl::StrCat(first_event + Draw(8));
    Must(VoidResponses(database, "maths", {}, {id}));
    log.emplace_back(0, [id](Contents& contents) {
      if (contents.grades.contains(id)) contents.grades[id].second.reset();
    });
  }

  // The reference is the log of writes, without those of the imports that were undone.
  void ExpectAgreement() {
    Contents expected{.concepts = {{"add"}, {"mul"}}};
    for (const auto& [import_id, write] : log) write(expected);
    const Contents stored = Stored();
    EXPECT_EQ(stored.grades, expected.grades);
    EXPECT_EQ(stored.concepts, expected.concepts);
    EXPECT_EQ(stored.prerequisites, expected.prerequisites);
    EXPECT_EQ(stored.labels, expected.labels);
    EXPECT_EQ(stored.records, expected.records);
    EXPECT_EQ(absl::StrCat(Current().response_count),
              RunSql(url, "SELECT count(score) FROM responses"));
  }

  std::mt19937 random{1};
  int first_event = 0;
  std::vector<std::pair<int, std::function<void(Contents&)>>> log;
};

TEST_F(Undo, RandomImportsInterruptionsWritesAndUndoingsMatchALogWithoutTheUndone) {
  std::vector<int> standing;  // Those that are never finished are the interrupted ones.
  for (int step = 0; step < 1200 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    first_event = step / 20;
    const int kind = Draw(20);
    if (standing.empty() || (kind < 3 && standing.size() < 5)) standing.push_back(StartImport());
    const int import_id = standing[Draw(static_cast<int>(standing.size()))];
    if (kind < 13) {
      WriteSomething(import_id);
    } else if (kind < 15) {
      WriteSomething(0);
    } else if (kind == 15) {
      VoidSomething();
    } else if (kind == 16) {
      Must(FinishImport(database, "maths", import_id, 0));
    } else {
      Must(UndoImport(database, "maths", import_id));
      std::erase(standing, import_id);
      std::erase_if(log, [&](const auto& each) { return each.first == import_id; });
      ExpectAgreement();
    }
  }
}

TEST_F(Undo, ImportThatChangesOneOfManyExercisesWritesOnlyThatOne) {
  std::vector<std::string> ids(300);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = absl::StrCat("e", i);
  const auto send_all = [&](int import_id, bool changes_first) {
    const auto edit_records = [&](ExerciseRecords& records) {
      for (auto& [id, record] : records) {
        record = {.is_retired = changes_first && id == "e0", .embedding = std::vector(384, 0.1F)};
      }
      return absl::OkStatus();
    };
    const std::vector fields(ids.size(), ExerciseFields{.status = true, .embedding = true});
    Must(EditExercises(database, "maths", ids, fields, edit_records, import_id));
    const auto edit_labels = [&](const ConceptTree&, LabelsByExercise& labels) {
      for (auto& [id, own] : labels) own = {.given = {changes_first && id == "e0" ? 1 : 0}};
      return absl::OkStatus();
    };
    Must(EditLabels(database, "maths", ids, edit_labels, import_id));
  };
  // A row's xmin is the transaction that wrote it.
  const auto written_after = [&](const std::string& transaction) {
    return RunSql(url, absl::StrCat(R"sql(
        SELECT string_agg(what, ', ' ORDER BY what) FROM (
            SELECT xmin, 'record ' || exercise_id FROM exercises
            UNION ALL SELECT xmin, 'label ' || exercise_id FROM labels
            UNION ALL SELECT xmin, concat_ws(' ', 'earlier', part, item_id) FROM replaced_values
        ) AS rows (writer, what) WHERE writer::text::bigint > )sql",
                                    transaction));
  };
  send_all(0, false);
  const Contents before = Stored();
  const std::string start = RunSql(url, "SELECT pg_current_xact_id()::xid");

  const int import_id = StartImport();
  send_all(import_id, true);
  EXPECT_EQ(written_after(start), "earlier is_retired e0, earlier labels e0, label e0, record e0");
  Must(UndoImport(database, "maths", import_id));
  EXPECT_EQ(written_after(start), "label e0, record e0");
  EXPECT_EQ(Stored().records, before.records);
  EXPECT_EQ(Stored().labels, before.labels);
}

TEST_F(Undo, TreeStaysForAsLongAsLaterLabelsNeedIt) {
  const int tree_import = StartImport();
  Must(ReplaceTree(database, "maths", ConceptTree({{"add"}, {"mul"}, {"div"}}), {}, tree_import));
  SetLabel(tree_import, "e0", 2);
  const int label_import = StartImport();
  SetLabel(label_import, "e1", 2);
  EXPECT_EQ(Must(UndoImport(database, "maths", tree_import)).catalog, CatalogUndoing::kKept);
  EXPECT_EQ(Stored().labels, (LabelsByExercise{{"e1", {.given = {2}}}}));
  EXPECT_EQ(Must(UndoImport(database, "maths", label_import)).catalog, CatalogUndoing::kRestored);
  EXPECT_EQ(Stored().concepts.size(), 2);
}

TEST_F(Undo, PrerequisitesThatATreeDroppedComeBack) {
  Must(ReplacePrerequisites(database, "maths", {{"mul", "add"}}));
  const int import_id = StartImport();
  Must(ReplaceTree(database, "maths", ConceptTree({{"add"}, {"div"}}), {}, import_id));
  EXPECT_EQ(Stored().prerequisites.size(), 0);
  Must(UndoImport(database, "maths", import_id));
  EXPECT_EQ(Stored().prerequisites.size(), 1);
}

TEST_F(Undo, WhatNeedsADroppedConceptComesBackWithIt) {
  Must(ReplacePrerequisites(database, "maths", {{"mul", "add"}}));
  SetLabel(0, "e0", 1);
  const Contents before = Stored();
  const std::vector<int> imports = {StartImport(), StartImport(), StartImport()};
  SetLabel(imports[0], "e0", 0);
  Must(ReplaceTree(database, "maths", ConceptTree({{"add"}, {"div"}}), {}, imports[1]));
  SetLabel(imports[2], "e1", 1);
  for (const int import_id : imports) Must(UndoImport(database, "maths", import_id));
  EXPECT_EQ(Stored().labels, before.labels);
  EXPECT_EQ(Stored().prerequisites, before.prerequisites);
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM replaced_values"), "0");
}

TEST_F(Undo, FirstScoreOfARevisionComesBackAndRepeatsAddNoVersions) {
  Record({{"cy", {"e1", 1}, "a"}});
  const int import_id = StartImport();
  Send(import_id, {{"cy", {"e1", 0.5}, "a", 1}});
  for (int retry = 0; retry < 3; ++retry) {
    Record({{"cy", {"e1", 0}, "a"}});
    Send(StartImport(), {{"cy", {"e1", 1}, "a"}});
  }
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM response_versions"), "2");
  Must(UndoImport(database, "maths", import_id));
  EXPECT_THAT(AttemptsOf("cy"), ::testing::ElementsAre(Scored("e1", 1)));
}

TEST_F(Undo, ErasureReachesAModelThatSawOnlyUndoneResponsesOfTheStudent) {
  Must(Publish(QueueAndClaim()));
  const int import_id = StartImport();
  Send(import_id, {{"cy", {"e2", 1}}});
  Must(Publish(QueueAndClaim()));
  Must(UndoImport(database, "maths", import_id));
  Must(Publish(QueueAndClaim()));
  Must(EraseStudent(database, "maths", "cy"));
  EXPECT_EQ(RunSql(url, "SELECT array_agg(model_version) FROM models WHERE model_bytes = ''"),
            "{2}");
}

TEST_F(Undo, StudentsWhoWereOnlyInTheImportLeaveNoSnapshot) {
  const int import_id = StartImport();
  Send(import_id, {{"ann", {"e2", 1}}, {"cy", {"e2", 1}}});
  Must(Publish(QueueAndClaim()));
  EXPECT_THAT(Must(UndoImport(database, "maths", import_id)),
              FieldsAre(2, CatalogUndoing::kUnchanged, 4));
  EXPECT_EQ(RunSql(url, "SELECT array_agg(student_id) FROM snapshots"), "{ann,bob}");
  EXPECT_THAT(recorder
                  .Record(database, "maths",
                          std::vector<ResponseEvent>{{"cy", {"e2", 1}, "", 0, import_id}})
                  .status(),
              FailsWith(absl::StatusCode::kFailedPrecondition, "has been undone"));
}

TEST(UndoAfterUpgrade, ImportOfSchemaEightRestoresWhatItCopied) {
  const std::string url = EmptyDatabase();
  Must(Restore(url, COGD_SOURCE_DIR "/tests/fixtures/schema-8/database.dump"));
  const auto catalog = [&] {
    return RunSql(url, R"sql(
        SELECT string_agg(row, ' ' ORDER BY row) FROM (
            SELECT concepts::text FROM concepts
            UNION ALL SELECT jsonb_strip_nulls(to_jsonb(labels))::text FROM labels
            UNION ALL SELECT prerequisites::text FROM prerequisites
            UNION ALL SELECT jsonb_strip_nulls(to_jsonb(exercises))::text FROM exercises) AS rows (row))sql");
  };
  const std::string before = catalog();
  RunSql(url, "CREATE VIEW of_a_warehouse AS SELECT student_id FROM responses");
  // What an import of that schema does.
  RunSql(url, R"sql(
      INSERT INTO imports (course_key, import_id, source, copied_tables, revision_before, revision_after)
      SELECT course_key, 99, '', '{concepts,labels,prerequisites,exercises}', catalog_revision,
             catalog_revision + 1 FROM courses;
      INSERT INTO replaced_rows
      SELECT course_key, 99, 'concepts', to_jsonb(concepts) FROM concepts
      UNION ALL SELECT course_key, 99, 'labels', to_jsonb(labels) FROM labels
      UNION ALL SELECT course_key, 99, 'prerequisites', to_jsonb(prerequisites) FROM prerequisites
      UNION ALL SELECT course_key, 99, 'exercises', to_jsonb(exercises) FROM exercises;
      UPDATE courses SET catalog_revision = catalog_revision + 1;
      UPDATE concepts SET display_name = 'new';
      DELETE FROM prerequisites;
      UPDATE labels SET exercise_id = 'x' || exercise_id;
      UPDATE exercises SET exercise_text = 'new', expected_score = 0.125, embedding = NULL;
      INSERT INTO exercises SELECT course_key, 'newest', true, 4, NULL, 'new', '' FROM courses)sql");
  Database database(url);
  Must(Migrate(database));
  ASSERT_NE(catalog(), before);
  EXPECT_EQ(Must(UndoImport(database, "c", 99)).catalog, CatalogUndoing::kRestored);
  EXPECT_EQ(catalog(), before);
}

}  // namespace
}  // namespace cogd::storage
