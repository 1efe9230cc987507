#pragma once

#include <format>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cogd/v1/import.grpc.pb.h"
#include "tests/server/with_a_model.h"

// Several servers on one database, and the means to compare their replies.
namespace cogd {

// Another server on the same database.
struct Replica : Caller {
  explicit Replica(std::string database_url, ServerOptions own = {})
      : url(std::move(database_url)), options(std::move(own)) {
    options.address = "127.0.0.1:0";
    Restart();
  }

  void Restart() {
    channel.reset();
    server = Must(Server::Start(options, url, metrics));
    channel = ChannelTo(absl::StrCat("127.0.0.1:", server->port()));
  }

  std::string url;
  ServerOptions options;
  Metrics metrics;
  std::unique_ptr<Server> server;
};

inline constexpr int64_t kFirstSecond = 1'700'000'000;

inline std::string TimedRow(const std::string& student_id, const std::string& exercise_id,
                            double score, int minute, int revision = 0) {
  return std::format(
      "responses {{ student_id: '{}' exercise_id: '{}' score: {} occurred_at {{ seconds: {} }} "
      "event_id: '{} {} {}' revision: {} }}",
      student_id, exercise_id, score, kFirstSecond + int64_t{60} * minute, student_id, exercise_id,
      minute, revision);
}

// The reply as text, without what depends on how many writes there have been.
template <typename Reply>
std::string Content(Reply reply) {
  EXPECT_FALSE(reply.catching_up());
  reply.clear_watermark();
  std::string text;
  EXPECT_TRUE(google::protobuf::TextFormat::PrintToString(reply, &text));
  return text;
}

// The replies of the calls that can name a model.
inline std::vector<std::string> NamingReplies(Caller& server, const std::string& student_id,
                                              int version = 0) {
  const std::string model = absl::StrCat(" model_version: ", version);
  const std::string student = absl::StrCat("student_id: '", student_id, "' ");
  const std::string answer = "answers { exercise_id: 'k0-10' score: 1 }";
  return {
      Content(server.Call(&Diagnoses::PredictScores,
                          "pairs { " + student + "exercise_id: 'k0-10' }" + model)),
      Content(server.Call(&Diagnoses::Diagnose, answer + model)),
      Content(server.Call(&Diagnoses::Diagnose, student + answer + model)),
      Content(server.Call(
          &Diagnoses::SelectNextExercises,
          student + "count: 40 concept_ids: 'k0' constraints { allow_repeats: true }" + model))};
}

// The replies of every call that the exercises bear on.
inline std::vector<std::string> AllReplies(Caller& server, const std::string& student_id) {
  const std::string student = absl::StrCat("student_id: '", student_id, "'");
  std::vector<std::string> replies = NamingReplies(server, student_id);
  replies.insert(
      replies.end(),
      {Content(server.Call(&Diagnoses::BatchGetProficiency, "student_ids: '" + student_id + "'")),
       Content(server.Call(&Diagnoses::ListProficiency)),
       Content(server.Call(&Diagnoses::GetProficiencyHistory, student)),
       Content(server.Call(&Diagnoses::GetMasteredConcepts, student)),
       Content(server.Call(&Diagnoses::ExplainProficiency, student + " concept_id: 'k0'")),
       Content(server.Call(&Groups::GetGroupSummary, "group_id: 'class'")),
       Content(server.Call(&Exercises::ListExercises))});
  return replies;
}

inline Model Unsure(Model model) {
  for (Exercise& exercise : model.exercises) exercise.curve.difficulty_variance = 0.2;
  return model;
}

class LiveExercises : public WithAModel {
 protected:
  explicit LiveExercises(bool ability_changes = true)
      : WithAModel(Unsure(ability_changes ? LearningModel() : EvenModel(4, 20))) {
    Call(&Groups::UpdateGroup, "group_id: 'class' added_student_ids: ['ann', 's0', 's1', 's2']");
  }

  void Record(const std::string& rows) { Call(&Responses::RecordResponses, rows); }

  // Students "s0", "s1"... each answer the exercise.
  static std::string ClassRows(const std::string& exercise_id, double score, int count = 10) {
    std::string rows;
    for (int i = 0; i < count; ++i) rows += TimedRow(absl::StrCat("s", i), exercise_id, score, i);
    return rows;
  }

  int64_t Import(const std::string& rows) {
    const int64_t id = Call(&v1::ImportService::Stub::CreateImport).import_id();
    const std::string import = absl::StrCat("import_id: ", id, " ");
    grpc::ClientContext context;
    Responses stub(channel);
    const auto stream = stub.ImportResponses(&context);
    v1::ImportResponsesResponse reply;
    stream->Write(Parse<v1::ImportResponsesRequest>(import + rows));
    stream->Read(&reply);
    stream->WritesDone();
    Must(ToStatus(stream->Finish()));
    Call(&v1::ImportService::Stub::FinishImport, import);
    return id;
  }

  void Undo(int64_t import_id) {
    Call(&v1::ImportService::Stub::UndoImport, absl::StrCat("import_id: ", import_id));
  }

  Replica other{url};
};

// Makes writes of every kind that bears on the exercises. Most are new answers.
class RandomWriter {
 public:
  RandomWriter(Caller server, int seed) : server_(std::move(server)), random_(seed) {}

  std::string Student() { return absl::StrCat("s", Below(8)); }

  std::string NewRows() {
    std::string rows;
    for (int count = 1 + Below(4); count > 0; --count) {
      // Some answers come late, and some exercises are not in the model.
      minute_ += Below(200);
      const Sent& sent =
          sent_.emplace_back(Student(),
                             Below(8) == 0 ? absl::StrCat("new-", Below(3))
                                           : absl::StrCat("k", Below(2), "-", 9 + Below(3)),
                             Below(5) == 0 ? Below(minute_ + 1) : minute_);
      rows += TimedRow(sent.student_id, sent.exercise_id, Below(2), sent.minute);
    }
    return rows;
  }

  void Write() {
    const int kind = sent_.empty() ? 0 : Below(20);
    if (kind < 11) {
      server_.Call(&Responses::RecordResponses, NewRows());
      return;
    }
    const Sent& sent = sent_[Below(static_cast<int>(sent_.size()))];
    if (kind < 16) {
      // This also brings back a voided one.
      server_.Call(&Responses::RecordResponses,
                   TimedRow(sent.student_id, sent.exercise_id, Below(2), sent.minute, ++revision_));
    } else if (kind < 18) {
      server_.Call(&Responses::VoidResponses,
                   absl::StrCat("student_id: '", sent.student_id, "' exercise_id: '",
                                sent.exercise_id, "'"));
    } else if (kind < 19) {
      server_.Call(&Responses::EraseStudent, "student_id: '" + sent.student_id + "'");
    } else {
      server_.Call(&Exercises::UpdateLabels,
                   absl::StrCat("updates { exercise_id: '", sent.exercise_id,
                                "' labels { concept_ids: 'k", Below(4), "' } }"));
    }
  }

 private:
  struct Sent {
    std::string student_id;
    std::string exercise_id;
    int minute;
  };

  int Below(int end) { return static_cast<int>(random_() % end); }

  Caller server_;
  std::mt19937 random_;
  std::vector<Sent> sent_;
  int minute_ = 0;
  int revision_ = 0;
};

}  // namespace cogd
