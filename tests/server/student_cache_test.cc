// Students who are kept in memory, against a server that keeps none.

#include <atomic>
#include <chrono>
#include <format>
#include <string>
#include <thread>
#include <vector>

#include <absl/strings/str_cat.h>

#include "server/cache/recent_answers.h"
#include "tests/server/live_servers.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

// The replies that rest on a kept student. `sent` has some of a request's answers.
std::vector<std::string> KeptReplies(Caller& server, const std::string& id, int version,
                                     const std::string& sent = "") {
  const std::string student = absl::StrCat("student_id: '", id, "' ");
  const std::string later = absl::StrCat("as_of_time { seconds: ", kFirstSecond + 9'000'000, " }");
  std::vector<std::string> replies = NamingReplies(server, id);
  replies.insert(
      replies.end(),
      {Content(
           server.Call(&Diagnoses::Diagnose, absl::StrCat(student, "model_version: ", version))),
       Content(server.Call(&Diagnoses::Diagnose, student + later)),
       Content(server.Call(&Diagnoses::Diagnose, student + sent)),
       Content(server.Call(&Diagnoses::SelectNextExercises, student + sent + " goal: GOAL_LEARN")),
       Content(server.Call(&Diagnoses::GetMasteredConcepts, student)),
       Content(server.Call(&Diagnoses::BatchGetProficiency,
                           "student_ids: ['s1', '" + id + "', 'nobody', 's0']"))});
  return replies;
}

class KeptStudents : public LiveExercises {
 protected:
  explicit KeptStudents(bool ability_changes = true) : LiveExercises(ability_changes) {
    Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.6 retention { models: 0 } }");
  }

  double Reads(const std::string& source) const {
    for (const prometheus::MetricFamily& family : metrics.registry()->Collect()) {
      for (const prometheus::ClientMetric& series : family.metric) {
        if (family.name == "cogd_student_reads_total" && series.label.at(0).value == source) {
          return series.counter.value;
        }
      }
    }
    throw std::runtime_error("there is no such counter");
  }

  void ExpectAsIfNotKept(const std::string& id) {
    EXPECT_EQ(KeptReplies(*this, id, 1), KeptReplies(plain, id, 1));
  }

  // Through another server, which this one hears nothing from.
  void Activate(int version) {
    other.Call(&Training::ActivateModel, absl::StrCat("model_version: ", version));
  }

  static std::string Sitting(const std::string& id, int first_minute, int count) {
    std::string rows;
    for (int i = 0; i < count; ++i) {
      rows +=
          TimedRow(id, absl::StrCat("k", i % 4, "-", i % 19), i % 3 > 0 ? 1 : 0, first_minute + i);
    }
    return rows;
  }

  Replica plain{url, {.student_cache_bytes = 0}};
};

// NOLINTNEXTLINE(misc-multiple-inheritance): a parameter needs this interface.
class KeptUnderEitherModel : public KeptStudents, public ::testing::WithParamInterface<bool> {
 protected:
  KeptUnderEitherModel() : KeptStudents(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(StillOrChanging, KeptUnderEitherModel, ::testing::Bool());

TEST_P(KeptUnderEitherModel, RepliesAreThoseOfAServerThatKeepsNoneAfterEveryRandomChange) {
  Replica cramped(url, {.student_cache_bytes = 150'000});
  RandomWriter writer(Caller{other.channel}, 3);
  std::vector<int64_t> imports;
  int versions = 1;
  int minute = 0;
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  for (int step = 0; step < 200; ++step) {
    const std::string id = absl::StrCat("s", below(3));
    // Answers share times and exercises, and some have no time.
    minute += below(2) * 500;
    const std::string exercise =
        below(9) == 0 ? "new-0" : absl::StrCat("k", below(2), "-", 9 + below(3));
    const std::string answer = std::format(
        "exercise_id: '{}' score: {} event_id: 'e{}' {}", exercise, below(5) > 0 ? 1 : 0, step,
        step > 175 && below(3) == 0
            ? ""
            : absl::StrCat("occurred_at { seconds: ", kFirstSecond + int64_t{60} * minute, " }"));
    if (const int kind = below(40); kind < 24) {
      other.Call(&Responses::RecordResponses,
                 absl::StrCat("responses { student_id: '", id, "' ", answer, " }"));
    } else if (kind < 32) {
      writer.Write();
    } else if (kind < 34) {
      imports.push_back(Import(writer.NewRows()));
    } else if (kind < 35 && !imports.empty()) {
      Undo(imports[below(static_cast<int>(imports.size()))]);
    } else if (kind < 37) {
      other.Call(&Courses::UpdateCourse,
                 absl::StrCat("settings { mastery_threshold: 0.", 5 + below(3), " }"));
    } else if (kind < 38) {
      for (Exercise& each : model.exercises) each.curve.difficulty += 0.2 * (below(3) - 1);
      ServeUnder(std::vector{"ALL", "FIRST", "ALL", "BEST", "ALL", "LATEST"}[versions++ % 6]);
    } else if (versions > 1) {
      // An erasure may have emptied the earlier model.
      if (other.Try(&Training::ActivateModel, absl::StrCat("model_version: ", versions - 1)).ok()) {
        other.Try(&Training::ActivateModel, absl::StrCat("model_version: ", versions))
            .IgnoreError();
      }
    }
    const int version = static_cast<int>(Call(&Courses::GetCourse).course().active_model_version());
    const std::string sent = "answers { " + answer + " }";
    const std::vector<std::string> expected = KeptReplies(plain, id, version, sent);
    ASSERT_EQ(KeptReplies(*this, id, version, sent), expected) << "step " << step;
    if (step % 3 == 0) {
      ASSERT_EQ(KeptReplies(cramped, id, version, sent), expected) << "step " << step;
    }
  }
  EXPECT_GT(Reads("memory"), 3 * Reads("database"));
}

TEST_P(KeptUnderEitherModel, AStudentIsReadOnceHoweverManyAnswersFollowInWhateverOrder) {
  Record(Sitting("s0", 100, 20));
  const auto ask = [&] {
    Call(&Diagnoses::Diagnose, "student_id: 's0'");
    Call(&Diagnoses::Diagnose, "student_id: 's0' model_version: 1");
    Call(&Diagnoses::SelectNextExercises, "student_id: 's0'");
    Predict("s0", "k0-3");
    ProficiencyOf("s0");
  };
  ask();
  EXPECT_EQ(Reads("database"), 2);
  for (const int minute : {200, 0, 300, 250}) {
    other.Call(&Responses::RecordResponses, Sitting("s0", minute, 5) + Sitting("s1", minute, 5));
    ask();
  }
  EXPECT_EQ(Reads("database"), 2);
  EXPECT_EQ(Reads("memory"), 23);
  ExpectAsIfNotKept("s0");
}

TEST_F(KeptStudents, AnAnswerThatComesBackTakesItsOldPlaceAmongThoseOfItsTime) {
  Record(TimedRow("s0", "k0-3", 1, 0) + TimedRow("s0", "k0-4", 0, 0));
  Call(&Responses::VoidResponses, "exercise_id: 'k0-3'");
  ExpectAsIfNotKept("s0");
  Record(TimedRow("s0", "k0-3", 1, 0, /*revision=*/1));
  ExpectAsIfNotKept("s0");
}

class KeptWithCarriedMasteries : public KeptStudents {
 protected:
  // Model 2 finds a mastery in these answers, which model 1 honours but would not find.
  KeptWithCarriedMasteries() {
    for (Exercise& exercise : model.exercises) exercise.curve.difficulty += 0.7;
    Publish();
    Activate(1);
    for (int i = 0; i < 4; ++i) Record(TimedRow("s0", absl::StrCat("k0-", 10 + i), 1, i));
    for (int percent = 50; percent < 100 && CountMasteries() > 0; ++percent) {
      Call(&Courses::UpdateCourse, absl::StrCat("settings { mastery_threshold: 0.", percent, " }"));
    }
  }

  int CountMasteries() {
    return Call(&Diagnoses::GetMasteredConcepts, "student_id: 's0'").concepts_size();
  }
};

TEST_F(KeptWithCarriedMasteries, AModelThatIsActivatedAgainHonoursWhatWasFoundMeanwhile) {
  ASSERT_EQ(CountMasteries(), 0);
  Activate(2);
  Activate(1);
  EXPECT_EQ(CountMasteries(), 1);
}

TEST_F(KeptWithCarriedMasteries, AnAnswerThatComesBackRestoresTheMasteryThatRestedOnIt) {
  Activate(2);
  Activate(1);
  Call(&Responses::VoidResponses, "exercise_id: 'k0-13'");
  ASSERT_EQ(CountMasteries(), 0);
  Record(TimedRow("s0", "k0-13", 1, 3, /*revision=*/1));
  EXPECT_EQ(CountMasteries(), 1);
}

TEST_F(KeptStudents, AnErasedStudentLeavesTheMemoryOfEveryServerWithoutACall) {
  for (Caller* eraser : {static_cast<Caller*>(this), static_cast<Caller*>(&other)}) {
    const std::string id = eraser == this ? "s0" : "s1";
    Record(Sitting(id, 0, 5));
    ProficiencyOf(id);
    ASSERT_EQ(Gauge("cogd_student_cache_students"), 1);
    eraser->Call(&Responses::EraseStudent, "student_id: '" + id + "'");
    const auto is_empty = [&] { return Gauge("cogd_student_cache_bytes") == 0; };
    EXPECT_TRUE(eraser == this ? is_empty() : Eventually(is_empty));
    EXPECT_TRUE(ProficiencyOf(id).unknown_student());
    EXPECT_TRUE(is_empty());
  }
}

TEST_F(KeptStudents, TheLeastRecentlyUsedGiveWayAndAListPushesNobodyOut) {
  constexpr int64_t kLimit = 200'000;
  ReplaceServer({.student_cache_bytes = kLimit});
  Record(ClassRows("k0-10", 1, 100) + Sitting("long", 0, 2000));
  for (int i = 0; i < 100; ++i) {
    ProficiencyOf(absl::StrCat("s", i));
    ProficiencyOf("s0");
    ASSERT_LE(Gauge("cogd_student_cache_bytes"), kLimit);
  }
  EXPECT_EQ(Reads("database"), 100);
  const double kept = Gauge("cogd_student_cache_students");
  EXPECT_THAT(kept, ::testing::AllOf(::testing::Gt(4), ::testing::Lt(100)));
  Call(&Diagnoses::ListProficiency);
  ProficiencyOf("long");  // Too large to keep.
  EXPECT_EQ(Gauge("cogd_student_cache_students"), kept);
}

TEST_F(KeptStudents, CallsThatAreCancelledMidwayLeaveNoTrace) {
  Record(Sitting("s0", 10'000, 5000));
  ProficiencyOf("s0");
  Diagnoses stub(channel);
  for (int round = 0; round < 12; ++round) {
    // A late answer has all the work done again, and the deadlines fall all over that.
    Record(TimedRow("s0", "k0-10", 1, round));
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(1 + round));
    v1::SelectNextExercisesResponse reply;
    stub.SelectNextExercises(&context, Parse<v1::SelectNextExercisesRequest>("student_id: 's0'"),
                             &reply);
    const std::string request = "student_id: 's0' constraints { allow_repeats: true }";
    ASSERT_EQ(Content(Call(&Diagnoses::SelectNextExercises, request)),
              Content(plain.Call(&Diagnoses::SelectNextExercises, request)));
  }
}

TEST_P(KeptUnderEitherModel, ConcurrentCallsAboutTheSameStudentsHaveExactlyTheirWatermarks) {
  const int64_t start = Call(&Courses::GetCourse).course().watermark();
  std::atomic<int> minute = 0;
  const auto answer_and_ask = [&](const std::string& id, const std::string& both) {
    Caller caller{channel};
    for (int i = 0; i < 40; ++i) {
      const int64_t written = caller
                                  .Call(&Responses::RecordResponses,
                                        TimedRow(id, absl::StrCat("k0-", i % 20), i % 2, ++minute))
                                  .watermark();
      const auto reply = caller.Call(&Diagnoses::BatchGetProficiency, both + " concept_ids: 'k0'");
      EXPECT_GE(reply.watermark(), written);
      EXPECT_EQ(reply.students(0).concepts(0).answers() + reply.students(1).concepts(0).answers(),
                reply.watermark() - start);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (const char* id : {"s0", "s1"}) {
      threads.emplace_back(answer_and_ask, id, "student_ids: ['s0', 's1']");
      threads.emplace_back(answer_and_ask, id, "student_ids: ['s1', 's0']");
    }
  }
  ExpectAsIfNotKept("s0");
  ExpectAsIfNotKept("s1");
}

TEST(RecentAnswers, SaysSoWhenItHasForgottenSomeOfAStudents) {
  RecentAnswers recent;
  recent.Add("ann", {{"e1", 1}, {1, 1}});
  recent.Add("ann", {{"e2", 1}, {2, 2}});
  for (int64_t i = 3; i <= RecentAnswers::kMaxAnswers + 1; ++i)
    recent.Add("bob", {{"e1", 1}, {i, i}});
  EXPECT_FALSE(recent.After("ann", 0).has_value());
  EXPECT_THAT(recent.After("ann", 1), ::testing::Optional(::testing::SizeIs(1)));
  EXPECT_THAT(recent.After("cy", 0), ::testing::Optional(::testing::IsEmpty()));
}

TEST_F(LiveExercises, CallsThatShareAQueryStillSeeEveryAcknowledgedWrite) {
  std::atomic<int64_t> acknowledged = 0;
  std::vector<std::jthread> readers(6);
  for (std::jthread& reader : readers) {
    reader = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const int64_t known = acknowledged;
        ASSERT_GE(other.Call(&Diagnoses::Diagnose).watermark(), known);
      }
    });
  }
  for (int minute = 0; minute < 100; ++minute) {
    acknowledged =
        Call(&Responses::RecordResponses, TimedRow("ann", "k0-1", 1, minute)).watermark();
  }
}

}  // namespace
}  // namespace cogd
