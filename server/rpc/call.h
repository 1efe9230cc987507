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

#include "server/admission.h"
#include "server/live_tokens.h"
#include "server/model_cache.h"
#include "server/monitoring/metrics.h"
#include "server/recent_courses.h"
#include "storage/database.h"
#include "storage/recorder.h"

namespace cogd {

// What all calls of a server share.
struct Backend {
  storage::Database database;
  std::unique_ptr<LiveTokens> tokens;  // Null if calls need none.
  Places calls;
  Places streams;
  Turns turns;
  ModelCache models;
  Metrics* metrics;
  bool logs_every_call;
  RecentCourses recent_courses;
  storage::Recorder recorder;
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
  absl::Status Admit(Places& places);
  // Runs `work` when its turn comes, unless the caller has given up by then.
  absl::Status InTurn(absl::FunctionRef<absl::Status()> work);
  // All three, for a unary call.
  grpc::Status Serve(std::optional<std::string_view> course_id,
                     absl::FunctionRef<absl::Status()> work);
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
  Backend* backend_;
  grpc::ServerContextBase* context_;
  const google::protobuf::Descriptor* request_;
  storage::Database database_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::shared_ptr<const storage::Grant> grant_;
  Places::Place place_;
  std::string course_id_;
};

}  // namespace cogd
