#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>
#include <grpcpp/channel.h>
#include <grpcpp/support/status.h>

#include "server/cache/course_queries.h"
#include "server/cache/live_courses.h"
#include "server/cache/live_tokens.h"
#include "server/cache/model_cache.h"
#include "server/cache/recent_courses.h"
#include "server/feed/follower.h"
#include "server/monitoring/metrics.h"
#include "server/rpc/admission/read_gate.h"
#include "server/rpc/admission/scope.h"
#include "server/rpc/admission/shares.h"
#include "server/rpc/admission/thread_pool.h"
#include "server/rpc/calls/transport.h"
#include "storage/postgres/database.h"
#include "storage/responses/recorder.h"

namespace cogd {

inline constexpr const char* kRequestIdHeader = "x-request-id";

// What all calls of a server share.
struct Backend {
  storage::Database database;
  std::unique_ptr<LiveTokens> tokens;  // Null if calls need no token.
  ReadGate call_reads;
  ReadGate stream_reads;  // Apart from the calls', because a stream may open long before it sends.
  Shares calls;
  Shares streams;
  Shares large_requests;  // In megabytes.
  ModelCache models;
  LiveCourses live;
  Metrics* metrics;
  bool logs_every_call;
  CourseQueries course_queries;
  RecentCourses recent_courses;
  storage::Recorder recorder;
  std::unique_ptr<Follower> follower;
  std::atomic<bool> is_stopping;
  std::function<std::shared_ptr<grpc::Channel>()> connect_to_self;
  // The pools are declared last, because their tasks use the other members.
  ThreadPool pool;
  ThreadPool upload_pool;
};

// One RPC, from the check of its token to its status. A handler reaches the backend through this.
class Call {
 public:
  // All three arguments must outlive the call.
  Call(Backend& backend, const Transport& transport, const google::protobuf::MethodDescriptor& rpc);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Never waits, and also checks the course's id. A stream is authorised again for each message, so
  // it ends when its token is revoked.
  absl::Status Authorise(std::optional<std::string_view> course_id);
  // Finds whom the token covers now, and refuses a request that names anybody else.
  absl::Status EnterScope(const google::protobuf::Message& request);
  // Logs the call if need be.
  grpc::Status End(const absl::Status& status);

  const std::string& request_id() const { return request_id_; }
  Backend& backend() const { return *backend_; }
  // Its queries stop when the call is cancelled or passes its deadline.
  storage::Database& database() { return database_; }
  // As the caller sent it, for calls on the caller's behalf.
  std::string_view authorization() const { return transport_->Header("authorization"); }
  const storage::Grant& grant() const { return *grant_; }
  // A handler that lists students or groups must leave out the others.
  const Scope& scope() const { return scope_; }

  // The course that the call was authorised for.
  const std::string& course_id() const { return course_id_; }
  absl::StatusOr<storage::Course> FindCourse() {
    return backend_->course_queries.Read(database_, course_id_);
  }
  absl::StatusOr<ModelCache::View> ViewOf(const storage::Course& course,
                                          int64_t pinned_version = 0) {
    return backend_->models.Get(database_, course, pinned_version);
  }

  // For a unary handler that has nothing to say yet. If this returns true, the handler returns OK,
  // and is run again a moment later with `mark` as awaited(). Meanwhile the call holds no thread
  // and no connection. It returns false once the call is `limit` old, or the server is stopping.
  bool WaitFor(int64_t mark, absl::Duration limit);
  std::optional<int64_t> awaited() const { return awaited_; }
  // Whether the handler's last run has asked to wait.
  bool TakeWait() { return std::exchange(is_waiting_, false); }

 private:
  Backend* backend_;
  const Transport* transport_;
  const google::protobuf::MethodDescriptor* rpc_;
  std::string request_id_;
  storage::Database database_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::shared_ptr<const storage::Grant> grant_;
  Scope scope_;
  std::string course_id_;
  std::optional<int64_t> awaited_;
  bool is_waiting_ = false;
};

}  // namespace cogd
