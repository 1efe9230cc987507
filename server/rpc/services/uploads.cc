#include "server/rpc/services/uploads.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/cord.h>
#include <absl/strings/str_split.h>

#include "cli/client/importer.h"
#include "cli/files/preview.h"
#include "cli/files/time_parser.h"
#include "cli/output/table_writer.h"
#include "server/rpc/services/handlers.h"

namespace cogd {
namespace {

using Layout = v1::FileLayout;

constexpr size_t kMaxUploadBytes = 10 << 20;
constexpr int kMaxLayoutEntries = 100;
constexpr int kMaxFaultsInError = 10;

// The file on disk, with the options that read it.
struct Upload {
  DiskFile disk;
  FileOptions options;
};

absl::StatusOr<Upload> Receive(const v1::File& file) {
  ABSL_RETURN_IF_ERROR(CheckId("file.name", file.name()));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("file.sheet", file.sheet()));
  if (!Matches(file.encoding(), R"([\w.-]{0,40})")) return BadField("file.encoding", "is unknown");
  if (file.content().size() > kMaxUploadBytes) {
    return BadField("file.content", absl::StrCat("is larger than ", kMaxUploadBytes >> 20,
                                                 " MB; split it, or use `cogd import`"));
  }
  ABSL_ASSIGN_OR_RETURN(DiskFile disk, DiskFile::Temporary(file.name()));
  ABSL_RETURN_IF_ERROR(disk.Append(file.content()));
  return Upload{disk, {.encoding = file.encoding(), .sheet = file.sheet(), .name = file.name()}};
}

absl::Status CheckFullScore(std::string_view field, double value) {
  return value > 0 && std::isfinite(value) ? absl::OkStatus() : BadField(field, "must be above 0");
}

absl::Status AddColumnUse(const v1::ColumnUse& use, CourseFiles& files) {
  ABSL_RETURN_IF_ERROR(CheckText("heading", use.heading(), kMaxNameBytes));
  if (use.ignored()) files.ignored_columns.push_back(use.heading());
  if (!use.column().empty()) {
    if (std::ranges::count(ColumnsWithAliases(), use.column()) == 0) {
      return BadField("column", "is not one that cogd knows");
    }
    files.aliases.emplace(use.column(), use.heading());
  }
  if (!use.has_max_score()) return absl::OkStatus();
  files.full_score_by_heading[use.heading()] = use.max_score();
  return CheckFullScore("max_score", use.max_score());
}

absl::Status ReadScoring(const Layout& layout, CourseFiles& files) {
  if (layout.has_max_score()) files.max_score = layout.max_score();
  ABSL_RETURN_IF_ERROR(CheckFullScore("max_score", files.max_score));
  files.full_score_row = layout.max_score_row();
  files.key_row = layout.key_row();
  ABSL_RETURN_IF_ERROR(CheckCount("score_words", layout.score_words_size(), kMaxLayoutEntries));
  for (const v1::ScoreWord& each : layout.score_words()) {
    ABSL_RETURN_IF_ERROR(CheckNumber("score_words.share", each.share(), 0, 1));
    files.score_words[absl::AsciiStrToLower(each.word())] =
        each.has_share() ? std::optional(each.share()) : std::nullopt;
  }
  return absl::OkStatus();
}

absl::Status ReadTimes(const Layout& layout, TimeOptions& times) {
  if (const std::string& order = layout.date_order(); !order.empty()) {
    if (order != "dmy" && order != "mdy") return BadField("date_order", "must be dmy or mdy");
    times.date_order = order == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  if (layout.time_zone().empty()) return absl::OkStatus();
  const std::optional<absl::TimeZone> zone = FindTimeZone(layout.time_zone());
  if (!zone) return BadField("time_zone", "is not a name such as America/Chicago");
  times.zone = *zone;
  return absl::OkStatus();
}

absl::StatusOr<CourseFiles> ToCourseFiles(const Layout& layout, const Upload& upload) {
  // In the order of Layout::Kind, from 1.
  constexpr std::array kPaths = {&CourseFiles::responses, &CourseFiles::responses,
                                 &CourseFiles::concepts,  &CourseFiles::labels,
                                 &CourseFiles::exercises, &CourseFiles::prerequisites};
  if (layout.kind() < 1 || layout.kind() > std::ssize(kPaths)) {
    return BadField("kind", "must say what the file holds");
  }
  if (!layout.platform().empty() &&
      (PlatformNamed(layout.platform()) == nullptr || layout.kind() != Layout::KIND_RESPONSES)) {
    return BadField("platform", "must be one that cogd knows, and needs KIND_RESPONSES");
  }
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("exercise_prefix", layout.exercise_prefix()));
  ABSL_RETURN_IF_ERROR(CheckCount("ignored_rows", layout.ignored_rows_size(), kMaxLayoutEntries));
  ABSL_RETURN_IF_ERROR(CheckIds("ignored_rows", layout.ignored_rows()));
  ABSL_RETURN_IF_ERROR(CheckCount("columns", layout.columns_size(), kMaxPreviewColumns));
  CourseFiles files{.has_wide_responses = layout.kind() == Layout::KIND_WIDE_RESPONSES,
                    .platform = layout.platform(),
                    .options = upload.options,
                    .ignored_rows = {layout.ignored_rows().begin(), layout.ignored_rows().end()},
                    .exercise_prefix = layout.exercise_prefix(),
                    .has_same_exercises = layout.same_exercises(),
                    .adds_concepts = layout.kind() == Layout::KIND_LABELS};
  files.*kPaths.at(layout.kind() - 1) = upload.disk.SystemPath();
  files.options.has_literal_ids = layout.literal_ids();
  for (int i = 0; i < layout.columns_size(); ++i) {
    ABSL_RETURN_IF_ERROR(At("columns", i, AddColumnUse(layout.columns(i), files)));
  }
  ABSL_RETURN_IF_ERROR(ReadScoring(layout, files));
  ABSL_RETURN_IF_ERROR(ReadTimes(layout, files.times));
  return files;
}

std::vector<std::string> LinesOf(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

// A terminal gets a file's faults before the error, and here the first of them join it.
absl::Status WithListedFaults(const absl::Status& status) {
  std::string message = Printable(status.message());
  if (const auto faults = status.GetPayload(kFaultListPayload)) {
    for (const std::string& line :
         LinesOf(std::string(*faults)) | std::views::take(kMaxFaultsInError)) {
      absl::StrAppend(&message, "\n", line);
    }
  }
  return {status.code(), message};
}

void DescribeImport(const CourseInput& input, const ImportOutcome& outcome,
                    v1::ImportFileResponse& reply) {
  reply.set_import_id(outcome.import_id);
  reply.set_accepted_count(outcome.tally.accepted);
  reply.set_duplicate_count(outcome.tally.duplicate);
  reply.set_rejected_count(outcome.tally.conflicting + outcome.tally.rejected);
  for (const std::string& note : input.account.Notes()) reply.add_notes(Printable(note));
  for (const std::string& each : input.account.warnings()) reply.add_warnings(Printable(each));
  const Catalogue& catalogue = input.records.catalogue;
  reply.set_item_count(input.records.tree.node_count() + std::ssize(input.given.labels) +
                       std::ssize(catalogue.exercises) + std::ssize(catalogue.prerequisites));
  if (!input.responses) return;
  const CheckedResponses& responses = *input.responses;
  for (const std::string& line : LinesOf(responses.faults().Lines(responses.file().rows()))) {
    reply.add_faults(line);
  }
  for (const auto& [ids, field] :
       {std::pair(&responses.students(), reply.mutable_student_ids()),
        std::pair(&responses.exercises(), reply.mutable_exercise_ids())}) {
    if (ids->size() > kMaxBatchRows) continue;
    for (const std::string& id : ids->ids()) {
      if (CheckId("id", id).ok()) field->Add(std::string(id));
    }
  }
}

}  // namespace

absl::Status PreviewUpload(Call& /*call*/, const v1::PreviewFileRequest& request,
                           v1::PreviewFileResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Upload upload, Receive(request.file()));
  const absl::StatusOr<FilePreview> preview = Preview(upload.disk.SystemPath(), upload.options);
  if (!preview.ok()) return WithListedFaults(preview.status());
  for (const std::string& sheet : preview->sheets) reply.add_sheets(Printable(sheet));
  for (const FilePreview::Column& column : preview->columns) {
    v1::ColumnPreview& message = *reply.add_columns();
    message.set_heading(column.heading);
    message.mutable_cells()->Assign(column.cells.begin(), column.cells.end());
    message.set_number_count(column.number_count);
    message.set_text_count(column.text_count);
    message.set_highest(column.highest);
  }
  reply.set_row_count(preview->row_count);
  if (preview->platform != nullptr) reply.set_platform(preview->platform->name);
  return absl::OkStatus();
}

absl::Status ImportUpload(Call& call, const v1::ImportFileRequest& request,
                          v1::ImportFileResponse& reply) {
  ABSL_RETURN_IF_ERROR(call.FindCourse().status());
  if (!v1::Overlap_IsValid(request.overlap()))
    return BadField("overlap", "is not one that cogd knows");
  ABSL_ASSIGN_OR_RETURN(const Upload upload, Receive(request.file()));
  absl::StatusOr<CourseFiles> files = ToCourseFiles(request.layout(), upload);
  ABSL_RETURN_IF_ERROR(At("layout", files.status()));
  const ImportOptions options{.files = *std::move(files),
                              .overlap = static_cast<Overlap>(request.overlap()),
                              .is_dry_run = request.dry_run(),
                              .is_strict = !request.dry_run() && !request.skip_bad_rows()};
  const Client client(call.backend().connect_to_self(), std::string(call.authorization()));
  absl::StatusOr<CourseInput> input = ReadImport(client, request.course_id(), options.files);
  if (!input.ok()) return WithListedFaults(input.status());
  ABSL_RETURN_IF_ERROR(call.database().CheckCancellation());
  const absl::StatusOr<ImportOutcome> outcome =
      RunImport(client, request.course_id(), options, *input, [](std::string_view, double) {});
  if (!outcome.ok()) return WithListedFaults(outcome.status());
  DescribeImport(*input, *outcome, reply);
  return absl::OkStatus();
}

}  // namespace cogd
