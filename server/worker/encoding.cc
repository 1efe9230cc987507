#include "server/worker/encoding.h"

#include <utility>

#include <absl/status/status_macros.h>

#include "encoder/course_encoding.h"
#include "server/monitoring/log.h"
#include "server/worker/idle_time.h"
#include "storage/training/encodings.h"

namespace cogd {

absl::StatusOr<Encodings> EncodeForJob(storage::Database& database, const storage::Lease& lease,
                                       const DataSet& data, const Encoder* encoder,
                                       const TrainerOptions& options,
                                       absl::FunctionRef<void(Progress)> report) {
  if (encoder == nullptr || !NeedsEncoder(data.catalogue)) return Encodings();
  ABSL_ASSIGN_OR_RETURN(KeptEncodings kept,
                        storage::ReadEncodings(database, lease.course_key, encoder->id));
  const size_t kept_count = kept.embeddings.size();
  const auto keep_going = [&](const Progress& progress) {
    report(progress);
    return database.CheckCancellation().ok();
  };
  absl::StatusOr<CourseEncoding> encoded =
      InIdleTime([&] { return EncodeCourse(*encoder, data, kept, options, keep_going); }).get();
  ABSL_RETURN_IF_ERROR(database.CheckCancellation());
  ABSL_RETURN_IF_ERROR(encoded.status());
  if (encoded->embedded_count > 0 || kept.embeddings.size() != kept_count) {
    ABSL_RETURN_IF_ERROR(storage::WriteEncodings(database, lease.course_id, encoder->id, kept));
  }
  Log(absl::LogSeverity::kInfo,
      encoded->has_new_tuning ? "the encoder was tuned, and has read the texts"
                              : "the encoder has read the new texts",
      {{"course", lease.course_id}, {"job_id", lease.job_id}, {"texts", encoded->embedded_count}});
  return std::move(encoded->encodings);
}

}  // namespace cogd
