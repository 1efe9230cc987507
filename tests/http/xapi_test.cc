#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "cogd/v1/platform.grpc.pb.h"
#include "tests/http/with_http.h"
#include "tests/support/real_data.h"

namespace cogd {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using Rows = std::vector<std::string>;

json AnswerOf(const std::string& student, const std::string& exercise, const json& result) {
  return {{"actor", {{"account", {{"name", student}}}}},
          {"verb", {{"id", "http://adlnet.gov/expapi/verbs/answered"}}},
          {"object", {{"id", exercise}}},
          {"timestamp", "2025-03-01T10:00:00+01:00"},
          {"result", result}};
}

json Right(const std::string& exercise, const json& patch = json::object()) {
  json statement = AnswerOf("ann", exercise, {{"success", true}});
  statement.merge_patch(patch);
  return statement;
}

json VoidingOf(const std::string& id) {
  return {{"verb", {{"id", "http://adlnet.gov/expapi/verbs/voided"}}},
          {"object", {{"objectType", "StatementRef"}, {"id", id}}}};
}

class Xapi : public WithHttp {
 protected:
  Xapi() { NewCourse(); }

  void NewCourse() {
    course_ = absl::StrCat("course_id: 'é/", ++course_count_, "' ");
    path = absl::StrCat("/xapi/%C3%A9%2F", course_count_, "/statements");
    Call(&Courses::CreateCourse, course_);
  }

  json Send(const json& statements) {
    const HttpResult result = Post(path, statements.dump());
    EXPECT_THAT(result, Is(200));
    return json::parse(result.body);
  }

  auto Listed() { return Call(&Responses::ListResponses, course_ + "page_size: 1000").responses(); }

  // Each has the end of the exercise's id, the score, and the choice if there is one.
  Rows Stored() {
    Rows rows;
    for (const v1::StoredResponse& each : Listed()) {
      const v1::Response& row = each.response();
      const std::string& id = row.exercise_id();
      rows.push_back(absl::StrCat(id.substr(id.size() - std::min<size_t>(id.size(), 4)), " ",
                                  row.score(), "/", row.max_score(),
                                  row.choice().empty() ? "" : " ", row.choice()));
    }
    std::ranges::sort(rows);
    return rows;
  }

  Rows Skipped() {
    Rows rows;
    const auto reply = Call(&v1::PlatformService::Stub::GetSkippedStatements, course_);
    for (const v1::SkippedStatements& each : reply.skipped()) {
      rows.push_back(absl::StrCat(v1::SkippedStatements::Cause_Name(each.cause()), " ",
                                  each.count(), " ", absl::StrJoin(each.examples(), "; ")));
    }
    return rows;
  }

  std::string TextOf(const std::string& id) {
    Call(&Courses::UpdateConceptTree, course_ + "concepts { concept_id: 'k' }");
    Call(&Exercises::UpdateLabels,
         course_ + "updates { exercise_id: 'any' labels { concept_ids: 'k' } }");
    return Call(&Exercises::BatchGetExercises,
                course_ + "record_view: RECORD_VIEW_BASIC exercise_ids: '" + id + "'")
        .exercises(0)
        .record()
        .text();
  }

  std::string path;

 private:
  std::string course_;
  int course_count_ = 0;
};

// The rows were worked out from how each platform makes its statements. Other files give none.
std::map<std::string, Rows> RowsOfExamples() {
  const std::string quiz = "mod_quiz-attempt_submitted-";
  const std::string lesson = "mod_lesson-question_answered-";
  const std::string check = "problem_check.server";
  const std::string both = R"(["a piano", "a guitar"])";
  return {{"H5P.MarkTheWords-1.9", {"mbed 1/6 4"}},
          {"H5P.MultiChoice-1.14", {"mbed 1/1 1"}},
          {lesson + "choice", {"id=1 1/1 a"}},
          {lesson + "matching", {"id=1 1/1"}},
          {lesson + "numerical", {"id=1 1/1"}},
          {lesson + "shortanswer", {"id=1 1/1"}},
          {lesson + "truefalse", {"id=1 1/1 true"}},
          {quiz + "gapselect", {"id=1 1/1"}},
          {quiz + "match", {"id=1 1/1"}},
          {quiz + "multichoice", {"id=1 1/1 answer-1"}},
          {quiz + "multichoice_withchoices", {"id=1 1/1 answer-1"}},
          {quiz + "multichoiceset", {"id=1 1/1 answer-1[,]answer-2"}},
          {quiz + "multichoiceset_withchoices", {"id=1 1/1 answer-1[,]answer-2"}},
          {quiz + "numerical", {"id=1 1/1"}},
          {quiz + "randomsamatch", {"id=1 1/1"}},
          {quiz + "truefalse", {"id=1 1/1 true"}},
          {check, {R"(1e66 0/1 ["a correct answer", "an incorrect answer"])"}},
          {check + ".list_answers",
           {"_2_1 1/1 blue", "_3_1 1/1 a chair", R"(_4_1 0/1 ["a piano", "a tree", "a guitar"])",
            R"(_5_1 0/1 ["Un emprunt)"}},
          {check + ".multiple_questions.correct",
           {"_2_1 1/1 blue", "_3_1 1/1 a chair", "_4_1 1/1 " + both}},
          {check + ".multiple_questions.incorrect",
           {"_2_1 0/1 yellow", "_3_1 0/1 a bookshelf", R"(_4_1 0/1 ["a window"])"}},
          {check + ".multiple_questions.partial_correct",
           {"_2_1 1/1 blue", "_3_1 0/1 a bookshelf", "_4_1 1/1 " + both}},
          {check + ".no_response_type", {"1e66 0/1"}},
          {check + ".string_anwers", {"1e66 0/1 A correct answer"}},
          {check + ".unsupported_responsetype", {"1e66 0/1"}}};
}

TEST_F(Xapi, PlatformsOwnExamplesGiveTheirResponsesOnceInAnyOrder) {
  const std::string folder = FolderOf("../events");
  if (!std::filesystem::exists(folder))
    GTEST_SKIP() << "the example events are not beside COGD_DATA";
  std::map<std::string, Rows> expected = RowsOfExamples();
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() != ".json") continue;
    SCOPED_TRACE(file.path());
    NewCourse();
    json statements = json::parse(std::ifstream(file.path()));
    const json ids = Send(statements);
    EXPECT_EQ(ids.size(), statements.is_array() ? statements.size() : 1);
    EXPECT_EQ(ids.at(0).get<std::string>().size(), 36);
    if (statements.is_array()) std::ranges::reverse(statements.get_ref<json::array_t&>());
    Send(statements);
    Rows stored = Stored();
    for (std::string& row : stored)
      row = row.substr(0, row.find(" \xC3\xA0"));  // One choice is long.
    EXPECT_EQ(stored, expected[file.path().stem()]);
    expected.erase(file.path().stem());
  }
  EXPECT_THAT(expected, ::testing::IsEmpty());
}

TEST_F(Xapi, BadStatementsAreCountedByCauseAndTheRestAreStored) {
  const json batch = {
      Right("e1"),
      7,
      Right("e2", {{"timestamp", "yesterday"}}),
      Right("e3", {{"actor", nullptr}}),
      Right("e4", {{"verb", {{"id", "viewed"}}}}),
      Right("e5", {{"result", nullptr}}),
      AnswerOf("ann", "e6", {{"score", {{"raw", 5}, {"max", 4}}}}),
      AnswerOf("ann", "e7", {{"score", {{"raw", 1}, {"min", -1}, {"max", 3}, {"scaled", 0.5}}}}),
      AnswerOf("ann", "e8", {{"score", {{"scaled", 0.25}}}, {"success", false}}),
      AnswerOf("ann", "e9", {{"success", false}, {"completion", false}}),
      Right("e10", {{"object", {{"definition", {{"interactionType", "compound"}}}}}}),
      Right("e11", {{"id", "x"}}),
      Right("e12", {{"id", "X"}})};
  std::string text = batch.dump();
  text.insert(1, R"({"actor": "\ud800"},)");
  EXPECT_THAT(Post(path, text), Is(200));
  EXPECT_THAT(Stored(), ElementsAre("e1 1/1", "e11 1/1", "e7 2/4", "e8 0.25/1"));
  EXPECT_EQ(Listed().at(0).response().occurred_at().seconds(), 1740819600);
  EXPECT_THAT(
      Skipped(),
      ElementsAre(
          "CAUSE_NO_ANSWER 1 viewed", "CAUSE_TOTAL 1 e10", "CAUSE_NO_SCORE 1 e5",
          "CAUSE_BLANK 1 e9",
          ::testing::MatchesRegex(
              "CAUSE_INVALID 5 .*not JSON.*no verb.*e2: timestamp.*e3: the actor.*e6: score.*"),
          "CAUSE_CONFLICTING 1 e12"));
}

TEST_F(Xapi, StatementWithoutAnIdCountsOnceForEachAttempt) {
  const auto in_attempt = [](int attempt, int session) {
    return Right("e1",
                 {{"context",
                   {{"registration", session},
                    {"contextActivities", {{"parent", {{{"id", std::to_string(attempt)}}}}}}}}});
  };
  const json ids = Send({in_attempt(1, 1), in_attempt(1, 2), in_attempt(2, 1)});
  EXPECT_EQ(ids[0], ids[1]);
  EXPECT_EQ(Stored().size(), 2);
  EXPECT_EQ(Send(Right("e1"))[0],
            "65d7f668-f347-80a9-9c49-eb5034848944");  // Stored responses have such ids.
}

TEST_F(Xapi, VoidingHoldsInEveryOrderAndThroughRetries) {
  std::vector<json> batch = {Right("e1", {{"id", "a"}}), Right("e2", {{"id", "b"}}), VoidingOf("A"),
                             Right("e1", {{"id", "a"}})};
  for (int round = 0; round < 8; ++round) {
    NewCourse();
    std::ranges::shuffle(batch, random);
    if (round == 0) Send(batch);
    for (const json& statement : batch) Send(statement);
    EXPECT_THAT(Stored(), ElementsAre("e2 1/1"));
  }
}

TEST_F(Xapi, FirstTextOfAnExerciseBecomesItsRecord) {
  const auto asking = [](const std::string& text) {
    return Right("e1", {{"object",
                         {{"definition",
                           {{"description", {{"en", text}}},
                            {"choices", {{{"description", {{"en", "yes"}}}}}}}}}}});
  };
  Send(asking("<p>Is a<b and c>d &amp; <em class=\"x\">so</em> on?</p>"));
  Send(asking("Another text"));
  EXPECT_EQ(TextOf("e1"), "Is a<b and c>d & so on?\nyes");
}

TEST_F(Xapi, RequestsAreTakenAsTheClientsSendThem) {
  const std::string secret =
      Must(storage::CreateToken(database, "", {storage::Role::kWrite})).secret;
  Restart({.requires_tokens = true});
  const std::string basic = "Authorization: Basic " + absl::Base64Escape("any:" + secret) + "\r\n";
  EXPECT_THAT(Post(path, "[]"), Is(401));
  EXPECT_THAT(Post(path, "[]", basic), Is(200, "[]"));
  EXPECT_THAT(Post(kGetCourse, kMaths, basic), Is(401));
  EXPECT_THAT(Ask(HttpRequest("PUT", path + "?statementId=ID-1", Right("e1").dump(), basic)),
              Is(204));
  EXPECT_THAT(Ask(HttpRequest("PUT", path, Right("e1").dump(), basic)), Is(400, "statementId"));
  EXPECT_THAT(Ask(HttpRequest("GET", path, "", basic)), Is(501, "no record store"));
  EXPECT_THAT(Ask(HttpRequest("GET", "/xapi/any/about")), Is(200, "1.0.3"));
  token = secret;
  EXPECT_EQ(Listed().at(0).response().event_id(), "id-1");
  EXPECT_THAT(Post("/xapi/none/statements", "[]"), Is(404));
  for (const std::string bad : {"", "[{}", "[{} {}]", "text", "\xFF", "{}]"})
    EXPECT_THAT(Post(path, bad), Is(400)) << bad;
  EXPECT_THAT(Post(path, json(std::vector<int>(10'001)).dump()), Is(400, "at most 10000"));
}

TEST_F(Xapi, TextsAsPeopleSaveThemAreReadOrRefusedWithThePlace) {
  const std::string mark = "\xEF\xBB\xBF";
  const json penalty = AnswerOf("ann", "e3", {{"score", {{"raw", -0.25}, {"max", 1}}}});
  EXPECT_THAT(
      Post(path, absl::StrCat(mark, Right("e1", {{"timestamp", "2025-03-01 10:00:00"}}).dump(),
                              "\r\n", mark, json({{"statement", Right("e2")}}).dump(), "\n",
                              json({{"statements", json::array({penalty})}}).dump(1))),
      Is(200));
  EXPECT_THAT(Stored(), ElementsAre("e1 1/1", "e2 1/1", "e3 0/1"));
  EXPECT_THAT(Post(path, "{}\n{\"a\": \"b\n{}"), Is(400, "line 2 is cut short"));
  EXPECT_THAT(Post(path, std::string("{\0}\0", 4)), Is(400, "UTF-8"));
  EXPECT_THAT(Post(path, " \n"), Is(400, "is empty"));
}

TEST_F(Xapi, DamagedBatchIsTakenOrRefusedAndNothingElse) {
  const std::string whole =
      json({Right("e1"), VoidingOf("a"), {{"statements", {Right("e2")}}}}).dump();
  for (int round = 0; round < 300; ++round) {
    std::string damaged = whole;
    for (int i = 0; i < 2; ++i)
      damaged[random() % damaged.size()] = std::string_view("[]{}\",:\\ 0")[random() % 10];
    EXPECT_THAT(Post(path, damaged).status, ::testing::AnyOf(200, 400)) << damaged;
  }
}

TEST_F(Xapi, LaunchesNeedAServerWithTokens) {
  EXPECT_THAT(Post("/lti/maths/launch", "state=x"), Is(400, "--require-tokens"));
}

}  // namespace
}  // namespace cogd
