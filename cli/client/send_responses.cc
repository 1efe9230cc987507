#include "cli/client/send_responses.h"

#include <algorithm>
#include <iostream>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/files/made_event_ids.h"
#include "cli/output/progress_bar.h"
#include "cli/output/table_writer.h"
#include "cogd/v1/response.grpc.pb.h"
#include "server/rpc/response_messages.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Result = v1::ResponseResult;

struct Batch {
  v1::ImportResponsesRequest request;
  std::vector<int64_t> lines;
  absl::Status fault;  // Why the file cannot be read beyond this batch.
};

class Sender {
 public:
  explicit Sender(ResponseFile& file) : file_(&file) {}

  absl::Status Send(const Client& client, const std::string& course_id) {
    const auto context = client.NewContext();
    const auto stream = v1::ResponseService::Stub(client.channel()).ImportResponses(context.get());
    ProgressBar bar;
    int64_t acknowledged_line = 0;
    Batch batch = ReadBatch();
    while (!batch.lines.empty()) {
      batch.request.set_course_id(course_id);
      if (!stream->Write(batch.request)) break;
      // Reads the next batch while the server works.
      Batch next = batch.fault.ok() ? ReadBatch() : Batch{.fault = batch.fault};
      v1::ImportResponsesResponse reply;
      if (!stream->Read(&reply)) break;
      for (int i = 0; i < reply.results_size(); ++i) {
        Count(reply.results(i).outcome(), reply.results(i).reason(), batch.lines.at(i));
      }
      acknowledged_line = batch.lines.back();
      bar.Show(Stage(), std::min(file_->rows().ShareRead(), 0.99));
      batch = std::move(next);
    }
    absl::Status status = batch.fault;
    stream->WritesDone();
    status.Update(client.ToStatus(stream->Finish()));
    if (status.ok()) bar.Show("imported", 1);
    if (status.ok() || acknowledged_line == 0) return status;
    return {status.code(),
            absl::StrCat(status.message(), "; the good rows up to line ", acknowledged_line,
                         " are stored, and importing again is safe")};
  }

  void ListFaults() const {
    for (const auto& [line, reason] : faults_) {
      std::cerr << Printable(absl::StrCat(file_->rows().Place(line), ": ", reason)) << '\n';
    }
  }

  const ImportTally& tally() const { return tally_; }

 private:
  Batch ReadBatch() {
    Batch batch;
    while (batch.request.responses_size() < kMaxBatchRows) {
      const absl::StatusOr<bool> has_more = file_->Next();
      batch.fault = has_more.status();
      if (!has_more.value_or(false)) break;
      const int64_t line = file_->rows().line();
      absl::StatusOr<ResponseEvent> response = file_->Parse();
      if (!response.ok()) {
        Count(Result::OUTCOME_REJECTED, response.status().message(), line);
        continue;
      }
      if (response->event_id.empty()) {
        response->event_id = event_ids_.For(*response, file_->Context());
      }
      *batch.request.add_responses() = ToProto(*response);
      batch.lines.push_back(line);
    }
    return batch;
  }

  void Count(Result::Outcome outcome, std::string_view reason, int64_t line) {
    if (outcome == Result::OUTCOME_ACCEPTED) {
      ++tally_.accepted;
    } else if (outcome == Result::OUTCOME_DUPLICATE) {
      ++tally_.duplicate;
    } else {
      ++(outcome == Result::OUTCOME_CONFLICTING ? tally_.conflicting : tally_.rejected);
    }
    if (reason.empty()) return;
    faults_.emplace(line, reason);
    if (faults_.size() > kMaxListedRows) faults_.erase(std::prev(faults_.end()));
  }

  // The count is rounded, because a log gets a line for each stage and a pipe has no known size.
  std::string Stage() const {
    const int64_t hundred_thousands = (tally_.accepted + tally_.duplicate) / 100'000;
    return hundred_thousands == 0 ? "importing"
                                  : absl::StrCat(hundred_thousands, "00000 responses");
  }

  ResponseFile* file_;
  MadeEventIds event_ids_;
  ImportTally tally_;
  std::multimap<int64_t, std::string> faults_;  // By line.
};

}  // namespace

absl::StatusOr<ImportTally> SendResponses(const Client& client, const std::string& course_id,
                                          ResponseFile& file) {
  Sender sender(file);
  absl::Status status = sender.Send(client, course_id);
  sender.ListFaults();
  if (!status.ok()) return status;
  return sender.tally();
}

}  // namespace cogd
