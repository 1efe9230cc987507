#include "tests/benchmarks/histories.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "tests/benchmarks/load.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

constexpr std::array kHistoryLengths = {30, 1000, 10'000};
constexpr int kHistoryRounds = 4;
constexpr int kLongHistories = 2 * Load::kClients;  // Of each length.
constexpr int kTimedAnswers = 64;                   // In each round, by the single client.

using Channel = std::shared_ptr<grpc::Channel>;
using Ask = grpc::Status (*)(const Channel&, const std::string& student_id);

template <typename Stub, typename Request, typename Reply>
grpc::Status Send(const Channel& channel,
                  grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                  Request request, Reply* reply = nullptr) {
  request.set_course_id("c");
  grpc::ClientContext context;
  Reply unread;
  return (Stub(channel).*method)(&context, request, reply != nullptr ? reply : &unread);
}

void MustSucceed(const grpc::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.error_message());
}

grpc::Status AskDiagnosis(const Channel& channel, const std::string& student_id) {
  v1::DiagnoseRequest request;
  request.set_student_id(student_id);
  return Send(channel, &v1::DiagnosisService::Stub::Diagnose, request);
}

grpc::Status AskWithAnswer(const Channel& channel, const std::string& student_id) {
  v1::DiagnoseRequest request;
  request.set_student_id(student_id);
  request.add_answers()->set_exercise_id(TrainedInstallation::ExerciseId(0));
  request.mutable_answers(0)->set_score(0.5);
  return Send(channel, &v1::DiagnosisService::Stub::Diagnose, request);
}

// Without repeats, a long history would leave fewer exercises to weigh.
template <v1::Goal kGoal>
grpc::Status AskSelection(const Channel& channel, const std::string& student_id) {
  v1::SelectNextExercisesRequest request;
  request.set_student_id(student_id);
  request.set_goal(kGoal);
  request.mutable_constraints()->set_allow_repeats(true);
  return Send(channel, &v1::DiagnosisService::Stub::SelectNextExercises, request);
}

grpc::Status AskPrediction(const Channel& channel, const std::string& student_id) {
  v1::PredictScoresRequest request;
  request.add_pairs()->set_student_id(student_id);
  request.mutable_pairs(0)->set_exercise_id(TrainedInstallation::ExerciseId(0));
  return Send(channel, &v1::DiagnosisService::Stub::PredictScores, request);
}

// They come after all that is stored, earliest first.
v1::RecordResponsesRequest NextAnswers(const std::string& student_id, int count) {
  static std::atomic<int64_t> answered = 0;
  v1::RecordResponsesRequest request;
  for (int i = 0; i < count; ++i) {
    const int64_t number = answered++;
    v1::Response& response = *request.add_responses();
    response.set_student_id(student_id);
    response.set_exercise_id(TrainedInstallation::ExerciseId(7919 * number));
    response.set_score(number % 5 < 3 ? 1 : 0);
    response.mutable_occurred_at()->set_seconds(1'700'000'000 + 10 * number);
  }
  return request;
}

grpc::Status Store(const Channel& channel, v1::RecordResponsesRequest request) {
  return Send(channel, &v1::ResponseService::Stub::RecordResponses, std::move(request));
}

template <typename Work>
double SecondsOf(const Work& work) {
  const Clock::time_point start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count();
}

// The short histories are the test-takers', who are so many that they stay short.
std::vector<std::string> StudentsWith(int length) {
  const bool is_short = length == kHistoryLengths.front();
  std::vector<std::string> ids(is_short ? TrainedInstallation::kTestTakers : kLongHistories);
  for (int i = 0; i < std::ssize(ids); ++i) {
    ids[i] = is_short ? absl::StrCat(i) : absl::StrCat("history-", length, "-", i);
  }
  return ids;
}

void StoreLongHistories(const TrainedInstallation& installation) {
  for (const int length : std::span(kHistoryLengths).subspan(1)) {
    installation.StoreHistories(StudentsWith(length), length);
  }
  const Channel channel = OwnChannel(installation.address);
  for (v1::DiagnoseResponse reply;; Sleep(1)()) {
    MustSucceed(Send(channel, &v1::DiagnosisService::Stub::Diagnose, {}, &reply));
    if (!reply.catching_up()) return;
  }
}

struct HistoryTrial {
  const TrainedInstallation* installation;
  std::string call;
  Ask ask;
  int length;
  LoadResult alone;     // Of one client, without the time of its writes.
  LoadResult together;  // Of all clients, each with a write and a call in turn.

  void RunRound(int round) {
    const std::vector<std::string> ids = StudentsWith(length);
    const Channel channel = OwnChannel(installation->address);
    // At every length, the single client has as many students, and has asked about each before.
    const auto own = [&](int number) -> const std::string& {
      return ids[(round * kLongHistories + number % kLongHistories) % ids.size()];
    };
    for (int i = 0; i < kLongHistories; ++i) MustSucceed(ask(channel, own(i)));
    for (int i = 0; i < kTimedAnswers; ++i) {
      MustSucceed(Store(channel, NextAnswers(own(i), 1)));
      alone.latencies.push_back(SecondsOf([&] { MustSucceed(ask(channel, own(i))); }));
      alone.seconds += alone.latencies.back();
    }
    const auto answer_and_ask = [&](const Channel& each) -> NumberedCall {
      return [&, each](int64_t number) {
        const std::string& id = ids[number % ids.size()];
        const grpc::Status stored = Store(each, NextAnswers(id, 1));
        return stored.ok() ? ask(each, id) : stored;
      };
    };
    const auto meanwhile = [] { std::this_thread::sleep_for(std::chrono::milliseconds(500)); };
    Load(installation->address).Run(answer_and_ask, 0, meanwhile, together);
  }
};

void TimeLengths(std::span<const TrainedInstallation* const> installations) {
  const std::vector<std::pair<std::string, Ask>> calls = {
      {"Diagnose", AskDiagnosis},
      {"Diagnose, with an answer", AskWithAnswer},
      {"SelectNextExercises, measure", AskSelection<v1::GOAL_MEASURE>},
      {"SelectNextExercises, learn", AskSelection<v1::GOAL_LEARN>},
      {"PredictScores", AskPrediction}};
  std::vector<HistoryTrial> trials;
  for (const TrainedInstallation* installation : installations) {
    for (const auto& [call, ask] : calls) {
      for (const int length : kHistoryLengths) trials.push_back({installation, call, ask, length});
    }
  }
  for (int round = 0; round < kHistoryRounds; ++round) {
    for (HistoryTrial& trial : trials) trial.RunRound(round);
  }
  TableWriter table(
      std::cout, Format::kTable,
      {"program", "call", "stored", "alone_p50_ms", "alone_per_second", "alone_of_short",
       "with_writes_per_second", "with_writes_of_short", "failures"});
  for (size_t place = 0; place < trials.size(); ++place) {
    const auto& [installation, call, ask, length, alone, together] = trials[place];
    const HistoryTrial& shortest = trials[place - place % kHistoryLengths.size()];
    table.Add({installation->program, call, int64_t{length}, alone.Milliseconds(0.5),
               alone.PerSecond(), alone.PerSecond() / shortest.alone.PerSecond(),
               together.PerSecond(), together.PerSecond() / shortest.together.PerSecond(),
               together.failures});
  }
  Must(table.Finish());
}

// Predictions at the times of a student's first days.
v1::PredictScoresRequest PastPairs(const std::string& student_id, int count) {
  v1::PredictScoresRequest request;
  for (int64_t i = 0; i < count; ++i) {
    v1::StudentExercisePair& pair = *request.add_pairs();
    pair.set_student_id(student_id);
    pair.set_exercise_id(TrainedInstallation::ExerciseId(i));
    pair.mutable_occurred_at()->set_seconds(1'600'000'000 + i * 8640);
  }
  return request;
}

void TimeOrders(std::span<const TrainedInstallation* const> installations) {
  constexpr int kBatchSize = 200;
  constexpr int kRepetitions = 15;
  const std::string student_id = StudentsWith(kHistoryLengths[1]).front();
  std::mt19937 random(1);
  TableWriter table(std::cout, Format::kTable, {"program", "batch", "in_order_ms", "shuffled_ms"});
  for (const TrainedInstallation* installation : installations) {
    const Channel channel = OwnChannel(installation->address);
    const auto predict = [&](bool shuffles) {
      v1::PredictScoresRequest request = PastPairs(student_id, kBatchSize);
      if (shuffles)
        std::shuffle(request.mutable_pairs()->begin(), request.mutable_pairs()->end(), random);
      MustSucceed(Send(channel, &v1::DiagnosisService::Stub::PredictScores, request));
    };
    const auto write = [&](bool shuffles) {
      v1::RecordResponsesRequest request = NextAnswers(student_id, kBatchSize);
      auto& responses = *request.mutable_responses();
      if (shuffles) std::shuffle(responses.begin(), responses.end(), random);
      MustSucceed(Store(channel, request));
      MustSucceed(AskDiagnosis(channel, student_id));
    };
    const auto add_row = [&](const std::string& name, const auto& work) {
      std::array<LoadResult, 2> results;
      for (int i = 0; i < 2 * kRepetitions; ++i) {
        results[i % 2].latencies.push_back(SecondsOf([&] { work(i % 2 == 1); }));
      }
      table.Add({installation->program, name, results[0].Milliseconds(0.5),
                 results[1].Milliseconds(0.5)});
    };
    add_row("PredictScores with times", predict);
    add_row("RecordResponses, then Diagnose", write);
  }
  Must(table.Finish());
}

}  // namespace

void BenchmarkHistories(std::span<const TrainedInstallation* const> installations) {
  for (const TrainedInstallation* each : installations) StoreLongHistories(*each);
  TimeLengths(installations);
  std::cout << "\nFor a batch about one student:\n";
  TimeOrders(installations);
}

}  // namespace cogd
