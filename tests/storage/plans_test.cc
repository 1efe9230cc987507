// What a statement reads follows the rows that it is about, whatever the statistics say.
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/embedded/postgres.h"
#include "storage/postgres/migrate.h"
#include "tests/storage/workload.h"
#include "tests/support/temp_folder.h"

namespace cogd::storage {
namespace {

// Its Postgres counts the buffers of each statement, and analyses only when it is told to.
class Plans : public ::testing::Test {
 protected:
  static constexpr int kSmall = 1600;

  Plans() {
    for (const char* setting :
         {"shared_preload_libraries = pg_stat_statements", "autovacuum = off", "fsync = off"}) {
      RunSql(postgres->url(), absl::StrCat("ALTER SYSTEM SET ", setting));
    }
    postgres.reset();
    postgres = Must(EmbeddedPostgres::Start(folder / "data"));
    database = Database(postgres->url());
    Must(Migrate(database));
    RunSql(postgres->url(), R"sql(
        CREATE EXTENSION pg_stat_statements;
        CREATE TABLE costs (run text, queryid bigint, query text, buffers bigint))sql");
    // Earlier courses leave too few rows here to give these indexes a steady depth.
    RunSql(postgres->url(), R"sql(
        INSERT INTO stale_students SELECT 1e9, n, 1, n FROM generate_series(1, 150000) AS n;
        INSERT INTO masteries SELECT 1e9, n, n, false, now(), now()
        FROM generate_series(1, 150000) AS n)sql");
  }

  // The last of the courses is measured. With several, they are written in turns and analysed.
  void Measure(const std::string& run, int size, int course_count = 1) {
    std::vector<std::unique_ptr<Workload>> courses(course_count);
    for (int course = 0; course < course_count; ++course) {
      courses[course] = std::make_unique<Workload>(database, absl::StrCat(run, course), size);
    }
    RunSql(postgres->url(), "SELECT pg_stat_statements_reset()");
    for (int batch = 0; batch < courses[0]->batch_count(); ++batch) {
      for (const auto& course : courses) course->StoreBatch(batch);
    }
    if (course_count > 1) RunSql(postgres->url(), "ANALYZE");
    courses.back()->UseEverything();
    courses.back()->Delete();
    RunSql(postgres->url(), absl::StrCat("INSERT INTO costs SELECT '", run, R"sql(', queryid, query,
        shared_blks_hit + shared_blks_read + temp_blks_read FROM pg_stat_statements
        WHERE query !~ 'costs|pg_stat_statements|^ANALYZE')sql"));
  }

  // A statement of a few buffers may gain a few more from a page that splits.
  std::string StatementsAbove(const std::string& run, int times, const std::string& base) const {
    return RunSql(postgres->url(), absl::StrCat(R"sql(
        SELECT CASE WHEN count(*) < 100 THEN 'too few statements were measured' ELSE
            string_agg(concat(base.buffers, ' to ', run.buffers, ': ', left(run.query, 300)), E'\n')
            FILTER (WHERE run.buffers > )sql",
                                                times, R"sql( * greatest(base.buffers, 20)) END
        FROM costs run JOIN costs base USING (queryid) WHERE run.run = ')sql",
                                                run, "' AND base.run = '", base, "'"));
  }

  TempFolder folder;
  std::unique_ptr<EmbeddedPostgres> postgres = Must(EmbeddedPostgres::Start(folder / "data"));
  Database database{""};
};

TEST_F(Plans, TenTimesTheRowsReadAtMostTwelveTimesTheBuffers) {
  Measure("alone", kSmall);
  Workload old(database, "old", 20 * kSmall);
  for (int batch = 0; batch < old.batch_count(); ++batch) old.StoreBatch(batch);
  old.UseEverything();
  RunSql(postgres->url(), "VACUUM ANALYZE");

  Measure("new", kSmall);
  Measure("large new", 10 * kSmall);
  EXPECT_EQ(StatementsAbove("large new", 12, "new"), "");
  // Other courses may only make the indexes deeper.
  EXPECT_EQ(StatementsAbove("new", 4, "alone"), "");

  Measure("in turns", kSmall, 3);
  Measure("large in turns", 10 * kSmall, 3);
  EXPECT_EQ(StatementsAbove("large in turns", 12, "in turns"), "");
}

}  // namespace
}  // namespace cogd::storage
