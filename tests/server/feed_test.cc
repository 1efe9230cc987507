// Masteries that outlast a model, due reviews and the feed of events.

#include <atomic>
#include <future>
#include <map>
#include <random>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "cogd/v1/feed.grpc.pb.h"
#include "server/feed/served_students.h"
#include "server/rpc/calls/call.h"
#include "server/worker/diagnosis_stream.h"
#include "storage/imports/imports.h"
#include "storage/imports/undo.h"
#include "storage/training/retention.h"
#include "tests/model/practice_log.h"
#include "tests/server/with_a_model.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"

namespace cogd {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Feeds = v1::FeedService::Stub;

// Right answers on a leaf that end an hour before `end`, and that LearningModel takes for mastery.
std::vector<Response> MasteringLog(int leaf, absl::Time end = absl::Now()) {
  std::vector<Response> log;
  AddSitting(log, leaf, 6, 1, absl::ToUnixSeconds(end - absl::Hours(1)) * 1'000'000 - kTermStart);
  return log;
}

std::string ResponsesText(const std::string& student_id, std::span<const Response> log,
                          int revision = 0) {
  std::string text;
  for (const Response& each : log) {
    absl::StrAppendFormat(&text,
                          "responses { student_id: '%s' event_id: '%d %s %d' revision: %d "
                          "exercise_id: '%s' score: %v occurred_at { seconds: %d } }",
                          absl::CEscape(student_id), std::hash<std::string>()(student_id),
                          each.exercise, int64_t{each.time.unix_micros}, revision, each.exercise,
                          each.score, each.time.unix_micros / 1'000'000);
  }
  return text;
}

class Feed : public WithAModel {
 protected:
  Feed() : WithAModel(LearningModel()) {}

  void Store(const std::string& student_id, std::span<const Response> log, int revision = 0) {
    Call(&Responses::RecordResponses, ResponsesText(student_id, log, revision));
  }

  // Publishes a model as a worker would. Under it, proficiency is lower by `harder` logits.
  void Train(double harder, const std::function<void()>& after_preparing = [] {}) {
    Model next = model;
    next.reference = {model.typical.discrimination, model.typical.difficulty.array() + harder,
                      Eigen::VectorXd::Constant(model.typical.difficulty.size(), 1000)};
    Must(storage::QueueJob(database, "maths"));
    const auto lease = Must(storage::ClaimJob(database, absl::Hours(1)));
    if (!lease) throw std::runtime_error("there is no job to claim");
    const storage::TrainingData read = Must(storage::ReadTrainingData(database, "maths"));
    while_training();
    ModelCache models(0);
    storage::Handover handover = Must(PrepareHandover(database, models, "maths", &read));
    DiagnosisStream diagnoses(next, read, &handover, !has_new_scale);
    after_preparing();
    Must(storage::PublishModel(
        database, *lease, read, EncodeModel(next), {}, [&](int) { return diagnoses.Next(); },
        {.has_new_scale = has_new_scale}, {}, &handover));
  }

  // So much harder that `log` no longer gains mastery of k0, and only just.
  double BeyondGaining(const std::vector<Response>& log) const {
    Model next = model;
    double harder = 0;
    while (Student(next, log).IsMastered(0)) {
      harder += 0.1;
      next.typical.difficulty = model.typical.difficulty.array() + harder;
    }
    return harder + 0.1;
  }

  bool HasK0(const std::string& student_id) {
    return ProficiencyOf(absl::CEscape(student_id)).concepts(0).state() ==
           v1::CONCEPT_STATE_MASTERED;
  }

  void AwaitFollower() {
    EXPECT_TRUE(Eventually([&] { return !Call(&Feeds::ListDueReviews).catching_up(); }));
  }

  // Those since the last call, each as its kind, cause, student and concept.
  std::vector<std::string> NewEvents() {
    AwaitFollower();
    const auto reply = Call(&Feeds::ListEvents, "max_events: 1000 cursor: '" + cursor + "'");
    cursor = reply.next_cursor();
    std::vector<std::string> lines;
    for (const v1::Event& each : reply.events()) {
      lines.push_back(absl::StrCat(v1::Event::Kind_Name(each.kind()).substr(5), " ",
                                   v1::Event::Cause_Name(each.cause()).substr(6), " ",
                                   each.student_id(), " ", each.concept_id()));
    }
    return lines;
  }

  std::string TablesThatName(const std::string& student_id) const {
    return RunSql(url, absl::StrCat(R"sql(
        SELECT string_agg(table_name, ' ' ORDER BY table_name) FROM information_schema.columns
        WHERE column_name = 'student_id'
          AND query_to_xml('TABLE ' || table_name, true, true, '')::text ~ ')sql",
                                    student_id, "'"));
  }

  const std::vector<Response> mastering = MasteringLog(0);
  const double slightly_harder = BeyondGaining(mastering);
  std::string cursor;
  bool has_new_scale = false;
  std::function<void()> while_training = [] {};
};

TEST_F(Feed, EveryReplyHonoursAMasteryThatTheNewModelWouldNotGrant) {
  Store("dee", mastering);
  const auto before = Call(&Diagnoses::GetMasteredConcepts, "student_id: 'dee'").concepts(0);
  Train(slightly_harder);
  Train(slightly_harder);
  Store("late", mastering);
  Call(&Groups::UpdateGroup, "group_id: 'g' added_student_ids: ['late', 'dee']");
  ReplaceServer();
  EXPECT_TRUE(HasK0("dee"));
  EXPECT_FALSE(HasK0("late"));

  constexpr auto kMastered = v1::CONCEPT_STATE_MASTERED;
  const std::string dee = "student_id: 'dee' ";
  const auto after = Call(&Diagnoses::GetMasteredConcepts, dee).concepts(0);
  EXPECT_FALSE(after.faded());
  EXPECT_GT(after.mastery_time().seconds(), mastering.front().time.unix_micros / 1'000'000);
  EXPECT_EQ(after.mastery_time().seconds(), before.mastery_time().seconds());
  EXPECT_LE(after.earliest_fade_time().seconds(), after.fade_time().seconds());
  for (const char* version : {"", "model_version: 3"}) {
    EXPECT_EQ(Call(&Diagnoses::Diagnose, dee + version).student().concepts(0).state(), kMastered);
  }
  EXPECT_EQ(Call(&Diagnoses::ListProficiency, "group_id: 'g'").students(0).concepts(0).state(),
            kMastered);
  EXPECT_EQ(Call(&Diagnoses::ExplainProficiency, dee + "concept_id: 'k0'").proficiency().state(),
            kMastered);
  EXPECT_EQ(Call(&Diagnoses::GetProficiencyHistory, dee).points().rbegin()->concepts(0).state(),
            kMastered);
  EXPECT_EQ(Call(&Diagnoses::SelectNextExercises, dee + "goal: GOAL_LEARN concept_ids: 'k0'")
                .exercises_size(),
            0);
  const auto summary = Call(&Groups::GetGroupSummary, "group_id: 'g'");
  EXPECT_EQ(summary.students(0).mastered_count(), 1);
  EXPECT_EQ(summary.students(1).mastered_count(), 0);
}

TEST_F(Feed, ModelThatClearlyContradictsAMasteryTakesItAway) {
  Store("dee", mastering);
  NewEvents();
  Train(slightly_harder + 4);
  EXPECT_FALSE(HasK0("dee"));
  EXPECT_THAT(NewEvents(), ElementsAre("MODEL_ACTIVATED UNSPECIFIED  ",
                                       "MASTERY_LOST COURSE dee k0", "REVIEW_DUE COURSE dee k0"));
}

TEST_F(Feed, AnswersUpToTheLastMomentAreHandedOverAndErasuresAreNot) {
  Store("gone", mastering);
  std::future<void> last_moment;
  Train(slightly_harder, [&] {
    Store("during", mastering);
    // The publication stops here after it has written what it had prepared.
    RunSql(url, R"sql(
        CREATE TABLE gate ();
        CREATE FUNCTION pass_gate() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN LOCK gate; RETURN NEW; END';
        CREATE TRIGGER pass_gate AFTER INSERT ON carried_masteries EXECUTE FUNCTION pass_gate())sql");
    last_moment = std::async(std::launch::async,
                             [&, gate = std::make_unique<HeldLock>(url, "gate")]() mutable {
                               gate->AwaitWaiters(1);
                               Store("last", mastering);
                               Call(&Responses::EraseStudent, "student_id: 'gone'");
                               gate.reset();
                             });
  });
  last_moment.get();
  EXPECT_TRUE(HasK0("during"));
  EXPECT_TRUE(HasK0("last"));
  EXPECT_EQ(TablesThatName("gone"), "");
}

// A rollback reads and judges every student, whereas a job uses the answers that it has.
TEST_F(Feed, JobHandsOverWhatARollbackWould) {
  std::mt19937 random(7);
  int sittings = 0;
  const auto practise = [&] {
    for (int count = 0; count < 8; ++count) {
      std::vector<Response> log = MasteringLog(static_cast<int>(random() % 2),
                                               absl::Now() - absl::Hours(1000 - 2 * ++sittings));
      for (Response& each : log) each.score = random() % 8 == 0 ? 0 : 1;
      Store(absl::StrCat("s", random() % 12), log);
    }
  };
  const auto handed_to_active = [&] {
    return RunSql(url, R"sql(
        SELECT string_agg(carried_masteries::text, ' ' ORDER BY student_id)
        FROM carried_masteries JOIN courses USING (course_key)
        WHERE model_version = active_model_version)sql");
  };
  while_training = practise;
  for (int version = 2; version <= 4; ++version) {
    practise();
    if (version == 4)
      Call(&Responses::VoidResponses, "exercise_id: '" + mastering[0].exercise + "'");
    Train(slightly_harder * (version - 1) / 3);
    const std::string by_job = handed_to_active();
    ASSERT_THAT(by_job, ::testing::HasSubstr("k1"));
    RunSql(url, absl::StrCat("DELETE FROM carried_masteries WHERE model_version = ", version,
                             "; UPDATE courses SET active_model_version = ", version - 1));
    Call(&Training::ActivateModel, absl::StrCat("model_version: ", version));
    EXPECT_EQ(handed_to_active(), by_job);
  }
}

TEST_F(Feed, RollbackIsHandedTheMasteriesSinceItsTime) {
  Train(slightly_harder);
  Train(0);
  for (const std::string& id : AwkwardIds()) Store(id, mastering);
  Call(&Training::ActivateModel, "model_version: 2");
  for (const std::string& id : AwkwardIds()) EXPECT_TRUE(HasK0(id)) << id;
}

TEST_F(Feed, NothingIsHandedToAnotherScale) {
  Train(slightly_harder);
  Train(0);
  Store("dee", mastering);
  has_new_scale = true;
  Train(slightly_harder);
  EXPECT_FALSE(HasK0("dee"));
  has_new_scale = false;
  Train(0);
  EXPECT_TRUE(HasK0("dee"));
  Call(&Training::ActivateModel, "model_version: 2");
  EXPECT_FALSE(HasK0("dee"));
}

TEST_F(Feed, CarriedMasteryEndsWithItsAnswersOrTheThreshold) {
  for (const char* id : {"kept", "voided", "regraded", "other"}) Store(id, mastering);
  std::vector<Response> elsewhere = MasteringLog(1, absl::Now() - absl::Hours(1));
  elsewhere.resize(1);
  elsewhere[0].score = 0;
  Store("other", elsewhere);
  const auto import_id = static_cast<int>(Must(storage::CreateImport(database, "maths", {})));
  Store("undone", std::span(mastering).first(5));
  Must(storage::Recorder().Record(
      database, "maths",
      std::vector<ResponseEvent>{
          {.student_id = "undone", .response = mastering.back(), .import_id = import_id}}));
  Train(slightly_harder);
  for (const char* id : {"kept", "voided", "regraded", "other", "undone"}) {
    EXPECT_TRUE(HasK0(id)) << id;
  }
  NewEvents();

  Call(&Responses::VoidResponses, "student_id: 'voided' exercise_id: 'k0-14'");
  Call(&Responses::VoidResponses, "student_id: 'other' exercise_id: 'k1-19'");
  std::vector<Response> regrade = {mastering.back()};
  regrade[0].score = 0.9;
  Store("regraded", regrade, 1);
  Must(storage::UndoImport(database, "maths", import_id));
  for (const char* id : {"voided", "regraded", "undone"}) EXPECT_FALSE(HasK0(id)) << id;
  for (const char* id : {"kept", "other"}) EXPECT_TRUE(HasK0(id)) << id;
  EXPECT_THAT(NewEvents(), ::testing::UnorderedElementsAre("MASTERY_LOST RESPONSES voided k0",
                                                           "MASTERY_LOST RESPONSES regraded k0",
                                                           "MASTERY_LOST RESPONSES undone k0"));
  Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.81 }");
  EXPECT_FALSE(HasK0("kept"));
  EXPECT_THAT(NewEvents(), ::testing::Contains("MASTERY_LOST COURSE kept k0"));
}

TEST_F(Feed, FadedMasteryThatAModelFindsIsDatedInThePastAndACorrectionWithdrawsItsReview) {
  const absl::Time then = absl::Now() - absl::Hours(24 * 3000);
  Train(6);
  Store("dee", MasteringLog(0, then));
  NewEvents();
  Train(0);
  const std::string before = cursor;
  EXPECT_THAT(NewEvents(), ::testing::Contains("REVIEW_DUE COURSE dee k0"));
  const auto gains =
      Call(&Feeds::ListEvents, "kinds: KIND_MASTERY_GAINED cursor: '" + before + "'");
  EXPECT_LT(gains.events(0).occurred_at().seconds(), absl::ToUnixSeconds(then));
  for (const Response& each : MasteringLog(0, then)) {
    Call(&Responses::VoidResponses, "student_id: 'dee' exercise_id: '" + each.exercise + "'");
  }
  EXPECT_THAT(NewEvents(), ElementsAre("REVIEW_WITHDRAWN RESPONSES dee k0"));
}

TEST_F(Feed, ErasureAndRetentionLeaveNoRecord) {
  Call(&Courses::UpdateCourse, "settings { retention { models: 1 monthly: false } }");
  for (const char* id : {"dee", "zed"}) Store(id, mastering);
  Train(0);
  Train(0);
  AwaitFollower();
  EXPECT_EQ(TablesThatName("zed"),
            "carried_masteries events masteries responses snapshots students");
  Call(&Responses::EraseStudent, "student_id: 'zed'");
  AwaitFollower();
  EXPECT_EQ(TablesThatName("zed"), "");
  EXPECT_EQ(RunSql(url, "SELECT array_agg(model_version) FROM carried_masteries"), "{3}");
  Call(&Courses::DeleteCourse);
  EXPECT_EQ(TablesThatName("dee"), "");
}

TEST_F(Feed, ReviewFallsDueByTimeAloneAtTheFadeTime) {
  Store("probe", mastering);
  const auto probe = Call(&Diagnoses::GetMasteredConcepts, "student_id: 'probe'").concepts(0);
  ASSERT_TRUE(probe.has_fade_time());
  Call(&Responses::EraseStudent, "student_id: 'probe'");
  const int64_t due = absl::ToUnixSeconds(absl::Now()) + 2;
  std::vector<Response> log = mastering;
  for (Response& each : log) {
    each.time.unix_micros += (due - probe.fade_time().seconds()) * 1'000'000;
  }
  Store("dee", log);
  std::vector<v1::Event> events;
  for (cursor = ""; events.size() < 3;) {
    const auto reply =
        Call(&Feeds::ListEvents, "kinds: [1, 2, 3] wait { seconds: 30 } cursor: '" + cursor + "'");
    ASSERT_THAT(reply.events(), ::testing::Not(IsEmpty()));
    events.insert(events.end(), reply.events().begin(), reply.events().end());
    cursor = reply.next_cursor();
  }
  EXPECT_EQ(events[0].kind(), v1::Event::KIND_MASTERY_GAINED);
  EXPECT_EQ(events[1].kind(), v1::Event::KIND_MASTERY_LOST);
  EXPECT_EQ(events[2].kind(), v1::Event::KIND_REVIEW_DUE);
  EXPECT_EQ(events[2].cause(), v1::Event::CAUSE_TIME);
  EXPECT_EQ(events[2].occurred_at().seconds(), due);
  EXPECT_GE(events[2].create_time().seconds(), due);
  EXPECT_EQ(Call(&Feeds::ListDueReviews).reviews(0).due_time().seconds(), due);
}

TEST_F(Feed, PagesOfReviewsAreWhatEachStudentsReplySays) {
  using Row = std::tuple<int64_t, std::string, std::string, int64_t, int64_t, int64_t>;
  std::vector<std::string> ids = AwkwardIds();
  for (size_t place = 0; place < ids.size(); ++place) {
    // Some have equal due times, and some are not due yet.
    for (const int leaf : {0, 1}) {
      const int days = static_cast<int>(place % 3) * 1000 + 1 - leaf;
      Store(ids[place],
            MasteringLog(leaf, absl::FromUnixMicros(LastTime(mastering)) - days * absl::Hours(24)));
    }
  }
  std::vector<Row> expected;
  for (const std::string& id : ids) {
    const auto reply =
        Call(&Diagnoses::GetMasteredConcepts, "student_id: '" + absl::CEscape(id) + "'");
    for (const v1::MasteredConcept& each : reply.concepts()) {
      if (!each.has_fade_time()) continue;
      expected.emplace_back(each.fade_time().seconds(), id, each.proficiency().concept_id(),
                            each.earliest_fade_time().seconds(), each.latest_fade_time().seconds(),
                            each.mastery_time().seconds());
    }
  }
  std::ranges::sort(expected);
  const auto list = [&](const std::string& text) {
    std::vector<Row> rows;
    ForEachPage(&Feeds::ListDueReviews, text, [&](const v1::ListDueReviewsResponse& page) {
      for (const v1::Review& each : page.reviews()) {
        rows.emplace_back(each.due_time().seconds(), each.student_id(), each.concept_id(),
                          each.earliest_due_time().seconds(), each.latest_due_time().seconds(),
                          each.mastery_time().seconds());
      }
    });
    return rows;
  };
  const auto only = [&](const auto& is_kept) {
    std::vector<Row> rows;
    std::ranges::copy_if(expected, std::back_inserter(rows), is_kept);
    EXPECT_TRUE(!rows.empty() && rows.size() < expected.size());
    return rows;
  };
  AwaitFollower();
  const std::string ever = "due_time { seconds: 99999999999 } ";
  EXPECT_EQ(list(ever), expected);
  EXPECT_EQ(list(""), only([](const Row& row) {
              return std::get<0>(row) <= absl::ToUnixSeconds(absl::Now());
            }));
  const std::string first = "'" + absl::CEscape(ids[0]) + "'";
  Call(&Groups::UpdateGroup, "group_id: 'g' added_student_ids: ['ann', " + first + "]");
  const std::vector<Row> own = only([&](const Row& row) { return std::get<1>(row) == ids[0]; });
  EXPECT_EQ(list(ever + "student_id: " + first), own);
  EXPECT_EQ(list(ever + "group_id: 'g'"), own);
}

TEST_F(Feed, RecordsFollowWhatOthersVoidedAnswersHadTaughtTheExercises) {
  std::vector<Response> log = mastering;
  for (Response& each : log) Label(each.exercise = "new " + each.exercise, "k0");
  const std::vector<Response> second_sitting = MasteringLog(0, absl::Now() + absl::Minutes(10));
  std::vector<Response> failing = log;
  log.insert(log.end(), second_sitting.begin(), second_sitting.end());
  for (Response& each : failing) each.score = 0;
  for (int student = 0; student < 20; ++student) Store(absl::StrCat("s", student), failing);
  Store("dee", log);
  const auto fade_time = [&] {
    return Call(&Diagnoses::GetMasteredConcepts, "student_id: 'dee'").concepts(0).fade_time();
  };
  const auto is_recorded = [&] {
    const auto due = Call(&Feeds::ListDueReviews, "due_time { seconds: 99999999999 }");
    return due.reviews_size() == 1 && due.reviews(0).due_time().seconds() == fade_time().seconds();
  };
  const int64_t before = fade_time().seconds();
  EXPECT_TRUE(Eventually(is_recorded));
  for (int student = 0; student < 20; ++student) {
    Call(&Responses::VoidResponses, absl::StrCat("student_id: 's", student, "'"));
  }
  ASSERT_NE(fade_time().seconds(), before);
  EXPECT_TRUE(Eventually(is_recorded));
}

TEST_F(Feed, OthersAnswersToNewExercisesCanGainAMasteryWhereAbilityStandsStill) {
  model = EvenModel(4, 20);
  Train(0);
  std::vector<Response> log(mastering.begin(), mastering.begin() + 3);
  for (Response& each : log) Label(each.exercise = "new " + each.exercise, "k0");
  Store("dee", log);
  ASSERT_FALSE(HasK0("dee"));
  NewEvents();
  for (Response& each : log) each.score = 0;
  for (int student = 0; student < 60; ++student) Store(absl::StrCat("s", student), log);
  ASSERT_TRUE(HasK0("dee"));
  EXPECT_TRUE(Eventually(
      [&] { return std::ranges::count(NewEvents(), "MASTERY_GAINED COURSE dee k0") == 1; }));
}

TEST_F(Feed, ExerciseIsFlaggedOnce) {
  NewEvents();
  model.exercises[3].response_count = 100;
  model.exercises[3].statistics = {.mean_score = 0.99, .slope = 0.9, .slope_error = 0.1};
  for (int training = 0; training < 2; ++training) {
    Train(0);
    AwaitFollower();
  }
  const auto reply = Call(&Feeds::ListEvents, "kinds: KIND_EXERCISE_FLAGGED");
  ASSERT_EQ(reply.events_size(), 1);
  EXPECT_EQ(reply.events(0).exercise_id(), "k0-3");
  EXPECT_EQ(reply.events(0).flag(), v1::EXERCISE_FLAG_TOO_EASY);
  EXPECT_EQ(reply.events(0).model_version(), 2);
}

TEST_F(Feed, BadRequestsAndStaleCursorsAreNamed) {
  for (const auto& [text, field] : {std::pair("cursor: '12'", "cursor"),
                                    {"cursor: 'c-1'", "cursor"},
                                    {"max_events: -1", "max_events"},
                                    {"kinds: [1, 0]", "kinds[1]"},
                                    {"wait { seconds: -1 }", "wait"}}) {
    EXPECT_THAT(StatusOf(&Feeds::ListEvents, text), FailsWith(StatusCode::kInvalidArgument, field));
  }
  EXPECT_THAT(StatusOf(&Feeds::ListDueReviews, "student_id: 'a' group_id: 'g'"),
              FailsWith(StatusCode::kInvalidArgument, "group_id"));
  EXPECT_THAT(StatusOf(&Feeds::ListDueReviews, "group_id: 'g'"),
              FailsWith(StatusCode::kNotFound, "g"));
  EXPECT_THAT(StatusOf(&Feeds::ListEvents, "course_id: 'none' cursor: 'now'"),
              FailsWith(StatusCode::kNotFound, "none"));

  NewEvents();
  const std::string old = "cursor: '" + cursor + "'";
  Train(0);
  NewEvents();
  MakeOlder(url, "events", "created_at", "31 days");
  Train(0);
  Must(storage::DeleteExpired(database));
  EXPECT_THAT(StatusOf(&Feeds::ListEvents, old),
              FailsWith(StatusCode::kFailedPrecondition, "30 days"));
  EXPECT_EQ(Call(&Feeds::ListEvents).events_size(), 1);
  EXPECT_EQ(NewEvents().size(), 1);

  // A restore takes the numbers back, and they must not be given out again.
  RunSql(url,
         "DELETE FROM events; UPDATE feeds SET last_event = last_event - 1, written_history = ''");
  for (int training = 0; training < 2; ++training) {
    EXPECT_THAT(StatusOf(&Feeds::ListEvents, "cursor: '" + cursor + "'"),
                FailsWith(StatusCode::kFailedPrecondition, "restore"));
    Train(0);
  }
}

TEST_F(Feed, WaitingCallsKeepNoOtherCallOutAndEndWithTheServer) {
  constexpr int kWaiters = 4;
  ReplaceServer({.max_calls = kWaiters, .max_connections = 2});
  NewEvents();
  const auto start_waiters = [&] {
    std::vector<std::future<int>> counts;
    for (int waiter = 0; waiter < kWaiters; ++waiter) {
      counts.push_back(std::async(std::launch::async, [caller = Caller{channel}]() mutable {
        return caller.Call(&Feeds::ListEvents, "cursor: 'now' wait { seconds: 30 }").events_size();
      }));
      EXPECT_TRUE(Eventually([&] { return server->backend().streams.taken() > waiter; }));
    }
    return counts;
  };
  std::vector<std::future<int>> counts = start_waiters();
  EXPECT_EQ(server->backend().calls.taken(), 0);
  Store("dee", mastering);
  for (std::future<int>& count : counts) EXPECT_EQ(count.get(), 1);
  counts = start_waiters();
  server->Shutdown();
  for (std::future<int>& count : counts) EXPECT_EQ(count.get(), 0);
}

TEST_F(Feed, ReaderOfTwoServersSeesNoGapOrRepeatAmidRandomWritesAndRestarts) {
  const std::unique_ptr<Server> steady =
      Must(Server::Start({.address = "127.0.0.1:0"}, url, metrics));
  Caller other{ChannelTo(absl::StrCat("127.0.0.1:", steady->port()))};
  const auto either = [&]() -> Caller& { return random() % 2 == 0 ? other : *this; };
  std::vector<v1::Event> seen;
  const auto read = [&] {
    const auto reply = either().Call(
        &Feeds::ListEvents, absl::StrCat("cursor: '", cursor, "' max_events: ", 1 + random() % 4));
    seen.insert(seen.end(), reply.events().begin(), reply.events().end());
    cursor = reply.next_cursor();
    return reply.catching_up();
  };
  constexpr int kStudents = 5;
  int64_t time = LastTime(mastering) - 4 * kDayMicros;
  for (int step = 0; step < 150; ++step) {
    const std::string id = absl::StrCat("s", random() % kStudents);
    if (step % 40 == 39) {
      Train(0.5 * static_cast<double>(random() % 4));
    } else if (step % 25 == 24) {
      ReplaceServer();
    } else if (random() % 10 == 0) {
      either().Call(&Responses::VoidResponses, "student_id: '" + id + "' exercise_id: 'k0-19'");
    } else {
      std::vector<Response> log;
      AddSitting(log, static_cast<int>(random() % 2), 6, random() % 3 == 0 ? 0 : 1,
                 (time += 10 * kMinuteMicros) - kTermStart);
      either().Call(&Responses::RecordResponses, ResponsesText(id, log));
    }
    steady->backend().follower->Hurry();
    server->backend().follower->Hurry();
    read();
  }
  ASSERT_TRUE(Eventually([&] {
    return !read() && RunSql(url, "SELECT count(*) FROM stale_students") == "0" && !read();
  }));

  const auto all = Call(&Feeds::ListEvents, "max_events: 1000");
  ASSERT_EQ(all.events_size(), seen.size());
  std::map<std::pair<std::string, std::string>, bool> is_held;
  int losses = 0;
  for (int place = 0; place < std::ssize(seen); ++place) {
    const v1::Event& event = seen[place];
    ASSERT_EQ(event.DebugString(), all.events(place).DebugString());
    const bool is_gain = event.kind() == v1::Event::KIND_MASTERY_GAINED;
    if (!is_gain && event.kind() != v1::Event::KIND_MASTERY_LOST) continue;
    EXPECT_NE(std::exchange(is_held[{event.student_id(), event.concept_id()}], is_gain), is_gain);
    losses += is_gain ? 0 : 1;
  }
  EXPECT_GE(losses, 5);
  for (int student = 0; student < kStudents; ++student) {
    const std::string id = absl::StrCat("s", student);
    const auto reply = either().Call(&Diagnoses::BatchGetProficiency,
                                     absl::StrCat("student_ids: '", id, "' as_of_time { seconds: ",
                                                  absl::ToUnixSeconds(absl::Now()), " }"));
    for (const v1::ConceptProficiency& each : reply.students(0).concepts()) {
      EXPECT_EQ((is_held[{id, each.concept_id()}]), each.state() == v1::CONCEPT_STATE_MASTERED)
          << id << " " << each.concept_id();
    }
  }
}

}  // namespace
}  // namespace cogd
