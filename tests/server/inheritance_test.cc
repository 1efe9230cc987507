// Warm jobs, which store snapshots and judge masteries only for the students who need it.

#include <cmath>
#include <map>
#include <random>
#include <string>

#include "server/worker/worker.h"
#include "storage/feed/following.h"
#include "tests/server/live_servers.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

class WarmJobs : public RunningServer {
 protected:
  static constexpr int kStudents = 60;

  WarmJobs() {
    Call(&Courses::UpdateCourse, "settings { retraining { automatic: false } }");
    Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'a' } concepts { concept_id: 'b' }");
    for (int exercise = 0; exercise < 40; ++exercise) {
      Call(&Exercises::UpdateLabels,
           std::format("updates {{ exercise_id: 'e{}' labels {{ concept_ids: '{}' }} }}", exercise,
                       exercise % 2 == 0 ? 'a' : 'b'));
    }
    for (int student = 0; student < kStudents; ++student) Practise(student, 0, 38);
    Train();
  }

  void Practise(int student, int first, int end) {
    std::string rows;
    for (int exercise = first; exercise < end; ++exercise) {
      const bool is_right = random() % 70 < static_cast<unsigned>(10 + student % kStudents);
      rows += TimedRow(absl::StrCat("s", student), absl::StrCat("e", exercise), is_right ? 1 : 0,
                       exercise);
    }
    Call(&Responses::RecordResponses, rows);
  }

  // Returns once the feed has followed the new model.
  void Train() {
    Call(&Training::StartTraining, "warm: true");
    ++version;
    storage::Database database(url);
    ASSERT_TRUE(Eventually([&] {
      const storage::FeedProgress progress = Must(storage::ReadFeedProgress(database, 1));
      return progress.has_followed_course && progress.model_version == version;
    }));
  }

  std::string StoredRows() const {
    return RunSql(url, R"sql(
        SELECT string_agg(model_version || ':' || count, ' ' ORDER BY model_version)
        FROM (SELECT model_version, count(*) FROM snapshots GROUP BY 1) AS counts)sql");
  }

  // Pages through the active model's snapshots. Each must be near the live diagnosis, and together
  // they must give the model's norm.
  void ExpectWholeSnapshots(int count) {
    std::map<std::string, v1::ConceptProficiency> snapshots;
    std::string token;
    do {
      const auto page =
          Call(&Diagnoses::ListProficiencySnapshots, "page_size: 7 page_token: '" + token + "'");
      for (const v1::ProficiencySnapshot& each : page.snapshots()) {
        EXPECT_EQ(each.model_version(), version);
        EXPECT_TRUE(snapshots.emplace(each.student_id(), each.concepts(0)).second);
      }
      token = page.next_page_token();
    } while (!token.empty());
    ASSERT_EQ(snapshots.size(), count);
    double mean = 0;
    const auto live = Call(&Diagnoses::ListProficiency);
    for (const v1::StudentProficiency& each : live.students()) {
      const v1::ConceptProficiency& stored = snapshots.at(each.student_id());
      EXPECT_EQ(stored.answers(), each.concepts(0).answers());
      EXPECT_NEAR(stored.proficiency(), each.concepts(0).proficiency(), 0.02);
      mean += stored.proficiency() / count;
    }
    const std::string model = absl::StrCat(" FROM models WHERE model_version = ", version);
    EXPECT_EQ(RunSql(url, "SELECT norm_counts[1]" + model), std::to_string(count));
    EXPECT_NEAR(std::stod(RunSql(url, "SELECT norm_means[1]" + model)), mean, 1e-5);
  }

  std::mt19937 random{1};
  int version = 0;
  Worker worker{url, {}, metrics};
};

TEST_F(WarmJobs, StoreOnlyWhatChangedAndStillListEverybodyAfterRetentionAndErasure) {
  Practise(3, 38, 40);
  Practise(kStudents, 0, 5);
  Train();
  Practise(4, 38, 40);
  Train();
  EXPECT_EQ(StoredRows(), "1:60 2:2 3:1");
  ExpectWholeSnapshots(kStudents + 1);
  EXPECT_EQ(Call(&Diagnoses::ListProficiencySnapshots, "student_id: 's9'").snapshots_size(), 3);
  EXPECT_EQ(Call(&Diagnoses::ListProficiencySnapshots, "student_id: 's60'").snapshots_size(), 2);

  Call(&Courses::UpdateCourse, "settings { retention { models: 1 monthly: false } }");
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM models"), "1");
  ExpectWholeSnapshots(kStudents + 1);
  EXPECT_EQ(Call(&Responses::EraseStudent, "student_id: 's3'").snapshot_count(), 1);
  EXPECT_EQ(StoredRows(), "1:59 2:1 3:1");
  ExpectWholeSnapshots(kStudents);
  Train();
  EXPECT_TRUE(Eventually([&] { return StoredRows() == "4:60"; }));
}

TEST_F(WarmJobs, StoreAllAfterACorrectionANewThresholdOrARollback) {
  Call(&Responses::VoidResponses, "student_id: 's5' exercise_id: 'e0'");
  Train();
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.7 }");
  Train();
  Practise(4, 38, 40);
  Train();
  Call(&Training::ActivateModel, "model_version: 3");
  Train();
  EXPECT_EQ(StoredRows(), "1:60 2:60 3:60 4:1 5:60");
  ExpectWholeSnapshots(kStudents);
}

TEST_F(WarmJobs, HandOverEveryMasteryThatTheOutgoingModelFound) {
  for (int student = 50; student < 54; ++student) {
    Practise(student, 38, 40);
    storage::Database database(url);
    const int64_t watermark = Call(&Courses::GetCourse).course().watermark();
    ASSERT_TRUE(Eventually(
        [&] { return Must(storage::ReadFeedProgress(database, 1)).HasReached(watermark); }));
    const std::string found = RunSql(url, R"sql(
        SELECT string_agg(student_id || concept_id, ' ' ORDER BY student_id, concept_id)
        FROM masteries)sql");
    ASSERT_GT(found.size(), 30);
    Train();
    EXPECT_EQ(RunSql(url, absl::StrCat(R"sql(
        SELECT string_agg(student_id || id, ' ' ORDER BY student_id, id)
        FROM carried_masteries, unnest(concept_ids) AS id WHERE model_version = )sql",
                                       version)),
              found);
  }
}

}  // namespace
}  // namespace cogd
