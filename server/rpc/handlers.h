#pragma once

#include <memory>
#include <string_view>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/util/time_util.h>
#include <grpcpp/impl/service_type.h>

#include "server/errors.h"
#include "server/metrics.h"
#include "server/model_cache.h"
#include "server/recent_courses.h"
#include "server/rpc/status.h"
#include "server/validation.h"
#include "storage/courses.h"
#include "storage/database.h"

// What the services share. Each handler validates, calls storage or the model, and converts.
namespace cogd {

// All of these outlive the services.
struct Backend {
  storage::Database* database;
  ModelCache* models;
  RecentCourses* recent_courses;
  Metrics* metrics;

  absl::StatusOr<storage::Course> FindCourse(std::string_view id) const {
    ABSL_RETURN_IF_ERROR(CheckId("course_id", id));
    return storage::GetCourse(*database, id);
  }
};

std::unique_ptr<grpc::Service> MakeCourseService(Backend backend);
std::unique_ptr<grpc::Service> MakeResponseService(Backend backend);
std::unique_ptr<grpc::Service> MakeExerciseService(Backend backend);
std::unique_ptr<grpc::Service> MakeDiagnosisService(Backend backend);
std::unique_ptr<grpc::Service> MakeTrainingService(Backend backend);

inline absl::Status CheckIds(std::string_view field,
                             const google::protobuf::RepeatedPtrField<std::string>& ids,
                             int limit = kMaxBatchIds) {
  ABSL_RETURN_IF_ERROR(CheckCount(field, ids.size(), limit));
  for (int i = 0; i < ids.size(); ++i) {
    // Naming the place costs more than the check.
    if (!CheckId(field, ids[i]).ok()) return CheckId(absl::StrCat(field, "[", i, "]"), ids[i]);
  }
  return absl::OkStatus();
}

inline absl::Status NoModelError(const storage::Course& course) {
  return WithReason("NO_MODEL", absl::FailedPreconditionError(
                                    "course \"" + course.id +
                                    "\" has no model yet; send its concepts and responses, then "
                                    "call StartTraining or run `cogd train --wait`"));
}

inline google::protobuf::Timestamp ToProto(absl::Time time) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time));
}

}  // namespace cogd

// Defines the unary method NAME of a service that has a `backend_`, as a call to the overload of
// Handle for its request.
#define COGD_UNARY_METHOD(NAME)                                             \
  grpc::Status NAME(grpc::ServerContext*, const v1::NAME##Request* request, \
                    v1::NAME##Response* reply) override {                   \
    return ToGrpcStatus(Handle(backend_, *request, *reply));                \
  }
