#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "server/cache/live_tokens.h"
#include "server/cache/model_cache.h"
#include "server/cache/recent_courses.h"
#include "server/monitoring/metrics.h"
#include "server/rpc/admission.h"
#include "storage/database.h"
#include "storage/recorder.h"

namespace cogd {

// What all calls of a server share.
struct Backend {
  storage::Database database;
  std::unique_ptr<LiveTokens> tokens;  // Null if calls need none.
  Semaphore calls;
  Semaphore streams;
  ModelCache models;
  Metrics* metrics;
  bool logs_every_call;
  RecentCourses recent_courses;
  storage::Recorder recorder;
  ThreadPool pool;  // Last, since its tasks use the rest.
};

// One RPC, from the check of its token to its status. A handler reaches the backend through this.
class Call {
 public:
  // `request` is the type of the RPC's requests. All three must outlive this.
  Call(Backend& backend, grpc::ServerContextBase& context,
       const google::protobuf::Descriptor& request);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // These two never wait. The first also checks the id. A stream is authorised anew for each
  // message, so it ends with its token.
  absl::Status Authorise(std::optional<std::string_view> course_id);
  absl::Status Admit(Semaphore& semaphore);
  // For a stream: waits for a turn, and runs `work` unless the caller has given up by then.
  absl::Status RunOnPool(absl::FunctionRef<absl::Status()> work);
  // For a unary call: admits it, and ends it when `work` has had its turn. It never waits, so a
  // refusal costs no change of threads.
  static void Serve(std::unique_ptr<Call> call, grpc::ServerUnaryReactor& reactor,
                    std::optional<std::string_view> course_id,
                    absl::AnyInvocable<absl::Status(Call&)> work);
  // Logs the call if need be, and gives the reply its request id.
  grpc::Status End(const absl::Status& status);

  Backend& backend() const { return *backend_; }
  // Its work ends with the call's deadline or cancellation.
  storage::Database& database() { return database_; }
  const storage::Grant& grant() const { return *grant_; }

  // The course that the call was authorised for.
  const std::string& course_id() const { return course_id_; }
  absl::StatusOr<storage::Course> FindCourse() { return storage::GetCourse(database_, course_id_); }
  absl::StatusOr<ModelCache::View> ViewOf(const storage::Course& course,
                                          int64_t pinned_version = 0) {
    return backend_->models.Get(database_, course, pinned_version);
  }

 private:
  absl::Status RunIfWanted(absl::FunctionRef<absl::Status()> work);

  Backend* backend_;
  grpc::ServerContextBase* context_;
  const google::protobuf::Descriptor* request_;
  storage::Database database_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::shared_ptr<const storage::Grant> grant_;
  Semaphore::Permit permit_;
  std::string course_id_;
};

}  // namespace cogd
