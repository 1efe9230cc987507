#include "queries/training_record.h"

namespace cogd {

void DescribeTrainingRecord(const TrainingRecord& record, v1::GetTrainingRecordResponse& reply) {
  reply.mutable_losses()->Assign(record.losses.begin(), record.losses.end());
  for (const CalibrationBin& bin : record.bins) {
    v1::CalibrationBin& message = *reply.add_calibration();
    message.set_answer_count(bin.answers);
    message.set_predicted_score(bin.predicted);
    message.set_observed_score(bin.observed);
  }
}

}  // namespace cogd
