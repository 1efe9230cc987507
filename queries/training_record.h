#pragma once

#include "cogd/v1/training.pb.h"
#include "model/parameters/training_record.h"

namespace cogd {

void DescribeTrainingRecord(const TrainingRecord& record, v1::GetTrainingRecordResponse& reply);

}  // namespace cogd
