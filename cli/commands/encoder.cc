#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_join.h>

#include "cli/commands/offline_commands.h"
#include "cli/files/record_files.h"
#include "cli/output/progress_bar.h"
#include "encoder/course_encoding.h"
#include "encoder/download.h"

namespace cogd {

absl::Status DownloadEncoderTo(const std::string& name, const std::string& folder) {
  {
    ProgressBar bar;
    ABSL_RETURN_IF_ERROR(DownloadEncoder(
        name, folder, [&](std::string_view file, double done) { bar.Show(file, done); }));
  }
  std::cerr << "note: the encoder is whole; give --encoder " << Printable(folder)
            << " to `cogd serve`, `worker`, `fit` or `evaluate`\n";
  return absl::OkStatus();
}

absl::Status PrintEmbeddings(const EmbedOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const auto encoder, OpenEncoder(options.encoder_folder));
  Account account;
  ABSL_ASSIGN_OR_RETURN(RecordFiles records, ReadRecords(options.files, account));
  account.Print(std::cerr);
  const DataSet data{.catalogue = std::move(records.catalogue)};
  KeptEncodings none;
  ProgressBar bar;
  ABSL_ASSIGN_OR_RETURN(
      const CourseEncoding encoded,
      EncodeCourse(*encoder, data, none, {.device = options.device}, [&](const Progress& progress) {
        bar.Show(progress.stage, progress.done);
        return true;
      }));
  bar.Show("embedded", 1);
  TableWriter table(std::cout, options.format, {"exercise_id", "embedding"});
  for (const auto& [id, encoding] : encoded.encodings.exercises) {
    table.Add({id, '[' + absl::StrJoin(encoding.plain, " ") + ']'});
  }
  return table.Finish();
}

}  // namespace cogd
