// Postgres goes back to an earlier state, or loses its sequences, under a running server.
#include <memory>
#include <string>

#include "storage/admin/backup.h"
#include "storage/admin/tokens.h"
#include "storage/embedded/postgres.h"
#include "storage/postgres/migrate.h"
#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"

namespace cogd {
namespace {

using absl::StatusCode;

struct ReplaceablePostgres {
  ReplaceablePostgres() {
    Start();
    storage::Database migrating(postgres->url());
    Must(storage::Migrate(migrating));
  }

  void Start() { postgres = Must(storage::EmbeddedPostgres::Start(folder / "data")); }

  TempFolder folder;
  std::unique_ptr<storage::EmbeddedPostgres> postgres;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): Postgres must be there before the server.
class LostWrites : protected ReplaceablePostgres, public WithAModel {
 protected:
  // The link leads to the socket of whichever Postgres runs in the folder.
  LostWrites() : WithAModel(postgres->url() + " host=" + folder / "data/socket") {}

  void WhileStopped(const std::string& script) {
    postgres.reset();
    OutputOf({"bash", "-c", "cd \"$0\" && " + script, folder / ""});
    Start();
    ASSERT_TRUE(Eventually([&] { return Try(&Courses::GetCourse).ok(); }));
  }

  int64_t Watermark() { return Call(&Courses::GetCourse).course().watermark(); }

  absl::StatusOr<v1::ListResponseChangesResponse> ChangesSince(int64_t watermark) {
    return Try(&Responses::ListResponseChanges, absl::StrCat("since_watermark: ", watermark));
  }

  template <typename GoBack>
  void ExpectLossToBeNoticed(const GoBack& go_back) {
    const int64_t kept = Watermark();
    Answer("lost", "e1", 1);
    Label("e1", "k1");
    Label("e1", "k2");
    model.exercises.front().curve.difficulty = 1;
    Publish();
    const std::string first = model.exercise_ids.ids().front();
    ASSERT_EQ(Describe(first).difficulty(), 1);
    const int64_t copied = Watermark();

    go_back();
    EXPECT_THAT(ChangesSince(copied).status(),
                FailsWith(StatusCode::kFailedPrecondition, "new copy"));
    for (int i = 0; i < 4; ++i) Answer("later", "e1", 1);
    Label("e1", "k3");
    model.exercises.front().curve.difficulty = 2;
    Publish();
    EXPECT_THAT(ChangesSince(copied).status(),
                FailsWith(StatusCode::kFailedPrecondition, "has lost its write"));
    EXPECT_EQ(Must(ChangesSince(kept)).changes_size(), 4);
    EXPECT_EQ(Must(ChangesSince(Watermark())).changes_size(), 0);
    EXPECT_EQ(Describe("e1").concepts(0).concept_id(), "k3");
    EXPECT_EQ(Describe(first).difficulty(), 2);
  }
};

TEST_F(LostWrites, PromotedStandbyIsNoticedByCopiesAndCaches) {
  WhileStopped("cp -a data/postgres standby && touch standby/standby.signal");
  ExpectLossToBeNoticed([&] {
    WhileStopped("rm -r data/postgres && mv standby data/postgres");
    ASSERT_EQ(RunSql(url, "SELECT pg_promote()"), "t");
  });
}

TEST_F(LostWrites, RestoredBackupIsNoticedByCopiesAndCaches) {
  Must(storage::BackUp(url, folder / "backup"));
  ExpectLossToBeNoticed([&] {
    RunSql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    Must(storage::Restore(url, folder / "backup"));
  });
}

TEST_F(LostWrites, RestartLosesNothingAndSequencesThatAreBehindCatchUp) {
  Must(storage::CreateToken(database, "first", {}));
  const int64_t before = Watermark();
  RunSql(url, R"sql(
      ALTER SEQUENCE response_arrivals RESTART;
      ALTER SEQUENCE course_numbers RESTART;
      ALTER TABLE tokens ALTER token_id RESTART)sql");
  WhileStopped("true");
  for (int i = 0; i < 4; ++i) Answer("later", "e1", 1);
  EXPECT_EQ(Watermark(), before + 4);
  EXPECT_EQ(Must(ChangesSince(before)).changes_size(), 4);
  EXPECT_EQ(RunSql(url, "SELECT count(DISTINCT arrival) FROM responses"), "7");
  Call(&Courses::CreateCourse, "course_id: 'music'");
  Must(storage::CreateToken(database, "second", {}));
}

}  // namespace
}  // namespace cogd
