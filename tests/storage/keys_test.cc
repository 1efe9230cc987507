// Every table and statement of a course states the course's key, as Citus needs.
#include <string>

#include "storage/courses/exposures.h"
#include "storage/courses/reservations.h"
#include "storage/platforms/registrations.h"
#include "storage/platforms/statements.h"
#include "storage/students/names.h"
#include "storage/students/ranking.h"
#include "storage/training/encodings.h"
#include "storage/training/inheritance.h"
#include "storage/training/live_figures.h"
#include "tests/storage/workload.h"
#include "tests/support/citus.h"

namespace cogd::storage {
namespace {

constexpr const char* kIsOfCourses = R"sql(
    relnamespace = 'public'::regnamespace AND relkind = 'r'
    AND relname NOT IN ('cogd_migrations', 'course_keys', 'deleted_courses', 'platforms', 'tokens'))sql";

TEST(Keys, EveryIndexAndForeignKeyOfACoursesTableStartsWithTheCourse) {
  const std::string url = MigratedDatabase();
  EXPECT_EQ(RunSql(url, absl::StrCat(R"sql(
      SELECT string_agg(relname, ', ') FROM pg_class
      LEFT JOIN pg_attribute ON attrelid = pg_class.oid AND attname = 'course_key'
      WHERE (attnum IS NULL
             OR attnum <> ANY (SELECT indkey[0] FROM pg_index WHERE indrelid = pg_class.oid)
             OR attnum <> ANY (SELECT conkey[1] FROM pg_constraint
                               WHERE conrelid = pg_class.oid AND contype = 'f')) AND)sql",
                                     kIsOfCourses)),
            "");
}

// Each table gets a child that cannot be read. Postgres leaves it out only if the statement's
// constants rule out its key, which is how Citus leaves out shards.
std::string DatabaseWithTraps() {
  const std::string url = MigratedDatabase();
  RunSql(url, absl::StrCat(R"sql(
      CREATE EXTENSION file_fdw;
      CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
      DO $$
      DECLARE name text;
      BEGIN
          FOR name IN SELECT relname FROM pg_class WHERE)sql",
                           kIsOfCourses, R"sql( LOOP
              EXECUTE format('CREATE FOREIGN TABLE other_%1$s (CHECK (course_key = -1))
                              INHERITS (%1$s) SERVER files OPTIONS (filename %2$L)',
                             name, '/every course of ' || name);
          END LOOP;
      END $$)sql"));
  return url + " options='-c plan_cache_mode=force_custom_plan'";
}

void UseTheRest(Database& database) {
  const Course course = Must(CreateCourse(database, "next", {.max_exposure = 0.5}, "c"));
  Must(CountExposures(database, course, /*starts_test=*/true, {"e1"}));
  Must(ReadOverexposed(database, course, /*starts_test=*/true));
  Must(ListExposures(database, course.key, {"", INT64_MAX}, 10));
  Must(ReserveExercise(database, "next", "editor", "e1"));
  Must(WriteStudentNames(database, "next", {{"ann", "Ann"}, {"bob", ""}}));
  Must(ReadStudentNames(database, course.key, {"ann"}));
  Must(RankStudents(database, course.key, {.limit = 10}));
  Must(RankStudents(database, course.key, {.among = {{{"ann"}}}, .limit = 10}));
  Must(ReadMembers(database, "next", {"g"}));
  Must(NoteStatements(database, "next", {"s"}, {{.cause = 1, .count = 1}}));
  Must(ReadSkipped(database, course.key));
  Must(FindFollowUp(database, "next", {"s"}, {"e1"}));
  Must(UseNonce(database, "next", "n", absl::Minutes(1)));
  Must(WriteEncodings(database, "next", 1, {.embeddings = {{1, {0.5}}}}));
  Must(ReadEncodings(database, course.key, 1));
  Must(SaveLiveFigures(database, course, 0, {}));
  Must(ReadLiveFigures(database, course.key));
  Must(FindInheritance(database, course));
  Must(LastEventNumber(database, "next"));
  Must(Recorder().Record(database, "next",
                         {{{.student_id = "ann", .response = {"e1", 0}, .choice = "b"}}}));
  Must(RegradeByChoice(database, "next", "e1", {"b"}));
  Must(EditSettings(database, "next", [](CourseSettings& settings) {
    settings = {.min_new_responses = 1, .debounce = absl::ZeroDuration()};
    return absl::OkStatus();
  }));
  Must(QueueDueJobs(database));
  Must(CancelJob(database, course.key, 1));
  Must(ListCourses(database, std::nullopt, "", 10));
  Must(DeleteExpired(database));
}

// On Citus, the same work shows that it accepts every statement.
TEST(Keys, NoStatementReadsATableWithoutTheKey) {
  const std::string url = Citus::IsChosen() ? MigratedDatabase() : DatabaseWithTraps();
  if (!Citus::IsChosen()) {
    EXPECT_THROW(RunSql(url, "SELECT FROM courses WHERE course_id = 'c'"), std::exception);
  }
  Database database(url);
  Workload workload(database, "c", 400);
  for (int batch = 0; batch < workload.batch_count(); ++batch) workload.StoreBatch(batch);
  workload.UseEverything();
  Must(QueueJob(database, "c"));
  const Lease lease = Must(ClaimJob(database, kLeaseTime)).value_or(Lease());
  Must(PublishModel(database, lease, Must(ReadTrainingData(database, "c")), "bytes", {},
                    AnyDiagnosis));
  Must(ActivateModel(database, "c", 3, /*pin=*/false));
  UseTheRest(database);
  workload.Delete();
}

}  // namespace
}  // namespace cogd::storage
