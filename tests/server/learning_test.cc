// The attempt policy `all`, and questions about a time.

#include <algorithm>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "model/student/predictions.h"
#include "model/student/student.h"
#include "tests/model/practice_log.h"
#include "tests/server/with_a_model.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string TimeField(const std::string& name, AsOf time) {
  return time ? absl::StrCat(" ", name, " { seconds: ", *time / 1'000'000, " }") : "";
}

std::string FieldsOf(const Response& response) {
  return absl::StrCat("exercise_id: '", response.exercise, "' score: ", response.score,
                      TimeField("occurred_at", response.time.IfGiven()));
}

std::string AsAnswers(std::span<const Response> log) {
  std::string text;
  for (const Response& each : log) absl::StrAppend(&text, " answers { ", FieldsOf(each), " }");
  return text;
}

// The course is that of LearningModel, and counts every attempt.
class Learning : public WithAModel {
 protected:
  Learning() : WithAModel(LearningModel()) {}

  // A response's event id is made from its student and its time.
  void Store(const std::string& student_id, std::span<const Response> log, int revision = 0) {
    std::string text;
    for (const Response& each : log) {
      absl::StrAppendFormat(
          &text, "responses { student_id: '%s' event_id: '%s %d' revision: %d %s }", student_id,
          student_id, int64_t{each.time.unix_micros}, revision, FieldsOf(each));
    }
    Call(&Responses::RecordResponses, text);
  }

  // Only a bulk import leaves responses without a time.
  void ImportUntimed(const std::string& student_id, std::span<const Response> log) {
    std::string text;
    for (const Response& each : log) {
      absl::StrAppendFormat(&text, "responses { student_id: '%s' exercise_id: '%s' score: %v }",
                            student_id, each.exercise, each.score);
    }
    grpc::ClientContext context;
    const auto stream = Responses(channel).ImportResponses(&context);
    v1::ImportResponsesResponse reply;
    EXPECT_TRUE(stream->Write(Parse<v1::ImportResponsesRequest>(text)) && stream->Read(&reply));
    stream->WritesDone();
    EXPECT_TRUE(stream->Finish().ok());
  }

  // The exercises are those of `model`, as they are once it is published after the responses.
  std::vector<double> Expected(const std::vector<Response>& log, AsOf at = {}) const {
    std::vector<double> values;
    for (const Proficiency& each :
         Student(model, Observe(model, log, AttemptPolicy::kAll, at)).Diagnose(at)) {
      values.push_back(each.expected);
    }
    return values;
  }

  template <typename Message>
  static std::vector<double> ValuesOf(const Message& message) {
    std::vector<double> values;
    for (const v1::ConceptProficiency& each : message.concepts())
      values.push_back(each.proficiency());
    return values;
  }
};

TEST_F(Learning, EveryReadIsAsOfTheGivenTimeOrElseTheLastAnswer) {
  const std::vector<Response> log = RandomLog(40, random);
  Store("zoe", log);
  Publish();
  const int64_t future = LastTime(log) + 30 * kDayMicros;
  for (const AsOf at : {AsOf(), AsOf(kTermStart), log[20].time.IfGiven(), AsOf(future)}) {
    const std::string time = TimeField("as_of_time", at);
    SCOPED_TRACE(time);
    const std::vector<double> expected = Expected(log, at);
    const auto batch = Call(&Diagnoses::BatchGetProficiency, "student_ids: 'zoe'" + time);
    EXPECT_EQ(ValuesOf(batch.students(0)), expected);
    EXPECT_EQ(batch.students(0).unknown_student(), at == kTermStart);
    EXPECT_EQ(ValuesOf(Call(&Diagnoses::ListProficiency, time).students(3)), expected);
    for (const std::string& evidence : {std::string("student_id: 'zoe'"), AsAnswers(log)}) {
      EXPECT_EQ(ValuesOf(Call(&Diagnoses::Diagnose, evidence + time).student()), expected);
      EXPECT_EQ(ValuesOf(Call(&Diagnoses::SelectNextExercises, evidence + time)), expected);
    }
  }
  EXPECT_NE(Expected(log, future), Expected(log));
}

TEST_F(Learning, AnswerThatIsStoredAndSentCountsOnce) {
  std::vector<Response> log = RandomLog(30, random);
  Store("timed", std::span(log).first(20));
  Publish();
  const std::string timed = "student_id: 'timed'" + AsAnswers(std::span(log).last(20));
  EXPECT_EQ(ValuesOf(Call(&Diagnoses::Diagnose, timed).student()), Expected(log));
  EXPECT_EQ(ValuesOf(Call(&Diagnoses::SelectNextExercises, timed)), Expected(log));

  for (Response& each : log) each.time = {};
  ImportUntimed("untimed", std::span(log).first(20));
  Publish();
  const std::string untimed = "student_id: 'untimed'" + AsAnswers(log);
  EXPECT_EQ(ValuesOf(Call(&Diagnoses::Diagnose, untimed).student()), Expected(log));
}

TEST_F(Learning, LateAndRegradedResponsesTakeTheirPlaceInTime) {
  for (const char* student : {"a", "b", "c"}) {
    std::vector<Response> log = RandomLog(25, random);
    std::vector<Response> arrivals = log;
    std::ranges::shuffle(arrivals, random);
    for (const Response& each : arrivals) Store(student, {&each, 1});
    Publish();
    EXPECT_EQ(ValuesOf(ProficiencyOf(student)), Expected(log));
    log[3].score = 1 - log[3].score;
    Store(student, {&log[3], 1}, 1);
    Publish();
    EXPECT_EQ(ValuesOf(ProficiencyOf(student)), Expected(log));
  }
}

TEST_F(Learning, PairIsPredictedFromTheResponsesBeforeItsTime) {
  const std::vector<Response> log = RandomLog(30, random);
  Store("zoe", log);
  Publish();
  const std::vector<AsOf> times = {
      LastTime(log) + kDayMicros, {}, log[0].time.IfGiven(), log[9].time.IfGiven()};
  const std::vector<int> known = {30, 30, 0, 9};
  std::string pairs;
  for (const AsOf at : times) {
    pairs += "pairs { student_id: 'zoe' exercise_id: 'k0-9'" + TimeField("occurred_at", at) + " }";
  }
  const auto reply = Call(&Diagnoses::PredictScores, pairs);
  for (int i = 0; i < std::ssize(times); ++i) {
    const Student predictor(
        model, Observe(model, {log.begin(), log.begin() + known[i]}, AttemptPolicy::kAll));
    EXPECT_EQ(reply.predictions(i).predicted_score(), predictor.ExpectedScore("k0-9", times[i]));
    EXPECT_EQ(reply.predictions(i).unknown_student(), known[i] == 0);
  }
}

TEST_F(Learning, HistoryHasTheChosenConceptsAndEndsAtTheLiveDiagnosis) {
  const std::vector<Response> log = RandomLog(120, random);
  Store("zoe", log);
  const auto whole = Call(&Diagnoses::GetProficiencyHistory, "student_id: 'zoe'");
  ASSERT_EQ(whole.points_size(), 50);
  EXPECT_EQ(whole.points(49).response_count(), 120);
  EXPECT_EQ(whole.points(49).as_of_time().seconds(), LastTime(log) / 1'000'000);
  EXPECT_EQ(ValuesOf(whole.points(49)), ValuesOf(ProficiencyOf("zoe")));
  EXPECT_EQ(whole.model_version(), 1);

  Publish();
  const int64_t end = LastTime(log) + 30 * kDayMicros;
  const auto chosen =
      Call(&Diagnoses::GetProficiencyHistory,
           "student_id: 'zoe' concept_ids: 'k2' max_points: 3" + TimeField("end_time", end));
  ASSERT_EQ(chosen.points_size(), 3);
  EXPECT_EQ(ValuesOf(chosen.points(2)), std::vector{Expected(log, end)[2]});

  ImportUntimed("untimed", std::span(log).first(1));
  EXPECT_FALSE(
      Call(&Diagnoses::GetProficiencyHistory, "student_id: 'untimed'").points(0).has_as_of_time());
  EXPECT_TRUE(Call(&Diagnoses::GetProficiencyHistory, "student_id: 'nobody'").unknown_student());
}

TEST_F(Learning, WorkOnALongHistoryIsLimited) {
  std::vector<Response> log = RandomLog(5000, random);
  for (int i = 0; i < std::ssize(log); ++i) {
    log[i].time = ResponseTime::Given(kTermStart + i * kMinuteMicros);
  }
  Store("zoe", log);
  EXPECT_EQ(
      Call(&Diagnoses::GetProficiencyHistory, "student_id: 'zoe' max_points: 200").points_size(),
      100);
  std::string pairs;
  for (const Response& each : std::span(log).first(1001)) {
    absl::StrAppend(&pairs, "pairs { student_id: 'zoe' exercise_id: 'e'",
                    TimeField("occurred_at", each.time.IfGiven()), " }");
  }
  EXPECT_THAT(StatusOf(&Diagnoses::PredictScores, pairs), IsInvalid("send fewer pairs"));
}

TEST_F(Learning, MasteredConceptsComeWeakestFirstAndAreReviewed) {
  std::vector<Response> log;
  AddSitting(log, 3, 12, 1, -1000 * kDayMicros);
  AddSitting(log, 2, 8, 0);
  AddSitting(log, 1, 20, 1, 1000 * kDayMicros);
  Store("zoe", log);
  const auto reply = Call(&Diagnoses::GetMasteredConcepts, "student_id: 'zoe'");
  ASSERT_EQ(reply.concepts_size(), 2);
  const v1::MasteredConcept& old = reply.concepts(0);
  EXPECT_EQ(old.proficiency().concept_id(), "k3");
  EXPECT_TRUE(old.faded());
  EXPECT_EQ(old.fade_time().seconds(),
            Student(model, Observe(model, log, AttemptPolicy::kAll), {.mastery_threshold = 0.8})
                    .Mastered()
                    .at(1)
                    .fade_time.value_or(0) /
                1'000'000);
  EXPECT_FALSE(reply.concepts(1).faded());

  const std::string review = "student_id: 'zoe' goal: GOAL_REVIEW success_rate: 0.6";
  EXPECT_THAT(Call(&Diagnoses::SelectNextExercises, review).exercises(0).exercise_id(),
              StartsWith("k3-"));
  EXPECT_EQ(Call(&Diagnoses::SelectNextExercises, "goal: GOAL_REVIEW").stop_reason(),
            v1::STOP_REASON_EMPTY_POOL);
}

TEST_F(Learning, BadTimeOrLimitNamesItsField) {
  const std::string late = " { seconds: 253402300800 }";
  EXPECT_THAT(StatusOf(&Diagnoses::ListProficiency, "as_of_time" + late), IsInvalid("as_of_time"));
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose, "as_of_time { nanos: -1 }"),
              IsInvalid("as_of_time has -1 nanos"));
  EXPECT_THAT(StatusOf(&Diagnoses::Diagnose,
                       "answers { exercise_id: 'e' score: 1 occurred_at" + late + " }"),
              IsInvalid("answers[0]: occurred_at"));
  EXPECT_THAT(StatusOf(&Diagnoses::PredictScores,
                       "pairs { student_id: 'a' exercise_id: 'e' occurred_at" + late + " }"),
              IsInvalid("pairs[0]: occurred_at"));
  const auto history = [&](const std::string& text) {
    return StatusOf(&Diagnoses::GetProficiencyHistory, text);
  };
  EXPECT_THAT(history(""), IsInvalid("student_id is empty"));
  EXPECT_THAT(history("student_id: 'ann' max_points: 201"),
              IsInvalid("max_points 201 is not from 1 to 200"));
  EXPECT_THAT(history("student_id: 'ann' concept_ids: 'x'"), IsInvalid("concept_ids[0]"));
  EXPECT_THAT(history("student_id: 'ann' end_time" + late), IsInvalid("end_time"));
}

TEST_F(Learning, EarliestAndLatestTimesGiveValidReplies) {
  std::vector<Response> log;
  AddSitting(log, 0, 12, 1);
  log.front().time = ResponseTime::Given(kDayMicros);
  Store("zoe", log);
  for (const double value : ValuesOf(ProficiencyOf("zoe")))
    EXPECT_TRUE(value > 0 && value < 1) << value;
  const auto mastered = Call(&Diagnoses::GetMasteredConcepts,
                             "student_id: 'zoe' as_of_time { seconds: 253402300799 }");
  EXPECT_TRUE(mastered.concepts(0).faded());
  EXPECT_LT(mastered.concepts(0).fade_time().seconds(), 253402300799);
}

using LeftOut = RunningServer;

TEST_F(LeftOut, CourseSaysSoOnceItIsMoreThanATwentieth) {
  Call(&Courses::UpdateCourse, "settings { attempt_policy: ATTEMPT_POLICY_FIRST }");
  for (int i = 0; i < 20; ++i) Answer("ann", std::to_string(i % 19), 1);
  EXPECT_EQ(Call(&Courses::GetCourse).left_out_response_count(), 1);
  EXPECT_EQ(Call(&Courses::GetCourse).left_out_notice(), "");
  Answer("ann", "0", 0);
  EXPECT_THAT(Call(&Courses::GetCourse).left_out_notice(),
              AllOf(HasSubstr("2 of 21"), HasSubstr("all")));
  Call(&Courses::UpdateCourse, "settings { attempt_policy: ATTEMPT_POLICY_ALL }");
  EXPECT_EQ(Call(&Courses::GetCourse).left_out_response_count(), 0);
}

}  // namespace
}  // namespace cogd
