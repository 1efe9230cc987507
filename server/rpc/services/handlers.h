#pragma once

#include <vector>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include "messages/fields.h"
#include "server/rpc/calls/call.h"
#include "server/rpc/calls/method.h"
#include "storage/courses/courses.h"
#include "validation/checks.h"
#include "validation/errors.h"

// What the services share. Each handler validates, calls storage or the model, and converts. The
// lengths of a request's own lists have been checked before it was parsed, in request_scan.cc.
namespace cogd {

std::vector<Method> CourseMethods();
std::vector<Method> ResponseMethods();
std::vector<Method> ImportMethods();
std::vector<Method> ExerciseMethods();
std::vector<Method> DiagnosisMethods();
std::vector<Method> ExamMethods();
std::vector<Method> GroupMethods();
std::vector<Method> FeedMethods();
std::vector<Method> TrainingMethods();

// Says why the course has no model, from its latest jobs.
absl::Status NoModelError(storage::Database& database, const storage::Course& course);

}  // namespace cogd
