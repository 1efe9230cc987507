#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/util/time_util.h>
#include <grpcpp/impl/service_type.h>

#include "server/rpc/call.h"
#include "storage/courses.h"
#include "validation/checks.h"
#include "validation/errors.h"

// What the services share. Each handler validates, calls storage or the model, and converts.
namespace cogd {

// `backend` must outlive the services.
std::unique_ptr<grpc::Service> MakeCourseService(Backend& backend);
std::unique_ptr<grpc::Service> MakeResponseService(Backend& backend);
std::unique_ptr<grpc::Service> MakeExerciseService(Backend& backend);
std::unique_ptr<grpc::Service> MakeDiagnosisService(Backend& backend);
std::unique_ptr<grpc::Service> MakeTrainingService(Backend& backend);

inline absl::Status CheckIds(std::string_view field,
                             const google::protobuf::RepeatedPtrField<std::string>& ids,
                             int limit = kMaxBatchIds) {
  ABSL_RETURN_IF_ERROR(CheckCount(field, ids.size(), limit));
  for (int i = 0; i < ids.size(); ++i) {
    // The place is formatted only for an error, because that costs more than the check.
    if (!CheckId(field, ids[i]).ok()) return CheckId(absl::StrCat(field, "[", i, "]"), ids[i]);
  }
  return absl::OkStatus();
}

// Says why the course has no model, from its latest jobs.
absl::Status NoModelError(storage::Database& database, const storage::Course& course);

inline google::protobuf::Timestamp ToTimestamp(absl::Time time) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time));
}

template <typename Request>
std::optional<std::string_view> CourseNamedBy(const Request& request) {
  if constexpr (requires { request.course_id(); }) return request.course_id();
  return std::nullopt;
}

// Serves a unary call with `handle(call, request, reply)`.
template <typename Request, typename Reply>
grpc::ServerUnaryReactor* ServeUnary(Backend& backend, grpc::CallbackServerContext& context,
                                     const Request& request, Reply& reply,
                                     absl::Status (*handle)(Call&, const Request&, Reply&)) {
  grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
  Call::Serve(std::make_unique<Call>(backend, context, *Request::descriptor()), *reactor,
              CourseNamedBy(request),
              [&request, &reply, handle](Call& call) { return handle(call, request, reply); });
  return reactor;
}

}  // namespace cogd

// Defines the unary method NAME of a service that has a `backend_`, as a call to the overload of
// Handle for its request.
#define COGD_UNARY_METHOD(NAME)                                                               \
  grpc::ServerUnaryReactor* NAME(grpc::CallbackServerContext* context,                        \
                                 const v1::NAME##Request* request, v1::NAME##Response* reply) \
      override {                                                                              \
    return ServeUnary(*backend_, *context, *request, *reply, Handle);                         \
  }
