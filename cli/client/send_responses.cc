#include "cli/client/send_responses.h"

#include <algorithm>
#include <future>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cogd/v1/response.grpc.pb.h"
#include "messages/response_messages.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Result = v1::ResponseResult;

struct Batch {
  v1::ImportResponsesRequest request;
  std::vector<int64_t> lines;
  int64_t done_line = 0;
  absl::Status fault;  // Why the batch could not be read.
};

Batch ReadBatch(CheckedResponses& responses) {
  Batch batch;
  while (batch.request.responses_size() < kMaxBatchRows) {
    const absl::StatusOr<const CheckedResponse*> next = responses.Next();
    batch.fault = next.status();
    const CheckedResponse* response = next.value_or(nullptr);
    if (response == nullptr) break;
    *batch.request.add_responses() = ToProto(responses.EventOf(*response));
    batch.lines.push_back(response->line);
    batch.done_line = response->done_line;
  }
  return batch;
}

void Count(const Result& result, int64_t line, ImportTally& tally, FaultList& faults) {
  if (result.outcome() == Result::OUTCOME_ACCEPTED) {
    ++tally.accepted;
  } else if (result.outcome() == Result::OUTCOME_DUPLICATE) {
    ++tally.duplicate;
  } else {
    ++(result.outcome() == Result::OUTCOME_CONFLICTING ? tally.conflicting : tally.rejected);
  }
  if (!result.reason().empty()) faults.Add(line, absl::InvalidArgumentError(result.reason()));
}

// The count is rounded, because a log gets a line for each stage.
std::string StageAfter(int64_t sent) {
  const int64_t hundred_thousands = sent / 100'000;
  return hundred_thousands == 0 ? "importing" : absl::StrCat(hundred_thousands, "00000 responses");
}

}  // namespace

absl::Status SendResponses(const Client& client, const std::string& course_id, int64_t import_id,
                           CheckedResponses& responses, ImportTally& tally, ShowSent show) {
  ABSL_RETURN_IF_ERROR(responses.Rewind());
  const auto context = client.NewContext();
  const auto stream = v1::ResponseService::Stub(client.channel()).ImportResponses(context.get());
  int64_t sent = 0;
  const auto send_next = [&] {
    Batch batch = ReadBatch(responses);
    batch.request.set_course_id(course_id);
    batch.request.set_import_id(import_id);
    if (!batch.fault.ok() || (!batch.lines.empty() && !stream->Write(batch.request)))
      batch.lines.clear();
    batch.request = {};
    return batch;
  };
  Batch batch = send_next();
  while (!batch.lines.empty()) {
    // The next batch waits at the server while it stores this one. A write may block until a reply
    // is read, so it has a thread of its own.
    std::future<Batch> next = std::async(std::launch::async, send_next);
    v1::ImportResponsesResponse reply;
    if (!stream->Read(&reply)) break;
    for (int i = 0; i < reply.results_size(); ++i) {
      Count(reply.results(i), batch.lines.at(i), tally, responses.faults());
    }
    sent += std::ssize(batch.lines);
    tally.done_line = batch.done_line;
    show(StageAfter(sent),
         std::min(static_cast<double>(sent) / static_cast<double>(responses.count()), 0.99));
    batch = next.get();
  }
  absl::Status status = batch.fault;
  stream->WritesDone();
  status.Update(client.ToStatus(stream->Finish()));
  if (status.ok()) show("imported", 1);
  return status;
}

}  // namespace cogd
