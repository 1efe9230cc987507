#pragma once

#include <absl/status/status.h>

#include "cogd/v1/course.pb.h"
#include "server/cache/course_view.h"

namespace cogd {

absl::Status DescribePrerequisites(const CourseView& view,
                                   const v1::ListPrerequisitesRequest& request,
                                   v1::ListPrerequisitesResponse& reply);

}  // namespace cogd
