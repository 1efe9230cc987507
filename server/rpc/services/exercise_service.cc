#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cogd/v1/exercise.pb.h"
#include "messages/record_messages.h"
#include "model/course/cancellation.h"
#include "queries/exercise_checks.h"
#include "queries/exercises.h"
#include "server/rpc/services/exercise_search.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "server/rpc/services/query_input.h"
#include "storage/courses/catalog.h"
#include "storage/courses/reservations.h"

namespace cogd {
namespace {

constexpr int kDefaultSuggestions = 20;
constexpr int64_t kMaxRecordBytes = 16 << 20;  // In one reply.

absl::StatusOr<std::set<int>> ToLeaves(const ConceptTree& tree, std::string_view field,
                                       const v1::ConceptIds& list) {
  std::set<int> leaves;
  for (int i = 0; i < list.concept_ids_size(); ++i) {
    const absl::StatusOr<int> leaf = LeafForLabel(tree, list.concept_ids(i));
    ABSL_RETURN_IF_ERROR(At(absl::StrCat(field, ".concept_ids"), i, leaf.status()));
    leaves.insert(*leaf);
  }
  return leaves;
}

absl::Status CheckExpected(const ConceptTree& tree, std::string_view field,
                           const v1::ConceptIds& expected, const std::vector<int>& leaves) {
  std::set<std::string_view> present;
  for (const int leaf : leaves) present.insert(tree.LeafId(leaf));
  const auto& ids = expected.concept_ids();
  if (present == std::set<std::string_view>(ids.begin(), ids.end())) return absl::OkStatus();
  return WithReason("LABELS_CHANGED", absl::AbortedError(absl::StrCat(
                                          field, " differs from the exercise's, which are now [",
                                          absl::StrJoin(present, ", "), "]; nothing was changed")));
}

absl::Status Apply(const v1::LabelUpdate& update, const ConceptTree& tree, Labels& labels) {
  if (update.has_expected_labels()) {
    ABSL_RETURN_IF_ERROR(
        CheckExpected(tree, "expected_labels", update.expected_labels(), labels.given));
  }
  if (update.has_expected_ruled_out()) {
    ABSL_RETURN_IF_ERROR(
        CheckExpected(tree, "expected_ruled_out", update.expected_ruled_out(), labels.ruled_out));
  }
  ABSL_ASSIGN_OR_RETURN(const std::set<int> given, ToLeaves(tree, "labels", update.labels()));
  ABSL_ASSIGN_OR_RETURN(const std::set<int> ruled_out,
                        ToLeaves(tree, "ruled_out", update.ruled_out()));
  for (const int leaf : ruled_out) {
    if (!given.contains(leaf)) continue;
    return BadField("ruled_out", absl::StrCat("names \"", tree.LeafId(leaf), "\", as labels does"));
  }
  ABSL_RETURN_IF_ERROR(CheckNumber("suggested_probability", update.suggested_probability(), 0, 1));
  const std::vector<int> earlier = labels.given;
  if (update.has_labels()) labels.given.assign(given.begin(), given.end());
  if (update.has_ruled_out()) labels.ruled_out.assign(ruled_out.begin(), ruled_out.end());
  std::erase_if(labels.given, [&](int leaf) { return ruled_out.contains(leaf); });
  std::erase_if(labels.ruled_out, [&](int leaf) { return given.contains(leaf); });
  if (labels.given != earlier) {
    labels.is_checked = false;
    labels.suggested_probability =
        labels.given.empty() ? 0 : static_cast<float>(update.suggested_probability());
  }
  if (update.has_checked()) labels.is_checked = update.checked() && !labels.given.empty();
  return absl::OkStatus();
}

// The exercises of a request's updates, which must all differ. `content` is what an update holds.
template <typename Updates>
absl::StatusOr<std::vector<std::string>> UpdatedIds(const Updates& updates,
                                                    std::string_view content) {
  std::vector<std::string> ids;
  absl::flat_hash_set<std::string_view> seen;
  for (int i = 0; i < updates.size(); ++i) {
    const std::string& id = updates[i].exercise_id();
    ABSL_RETURN_IF_ERROR(At("updates", i, CheckId("exercise_id", id)));
    if (!seen.insert(id).second) {
      return At("updates", i,
                BadField("exercise_id",
                         absl::StrCat("\"", id, "\" has an earlier update too; put all its ",
                                      content, " in one")));
    }
    ids.push_back(id);
  }
  return ids;
}

storage::RecordDetail DetailOf(v1::RecordView view) {
  return view == v1::RECORD_VIEW_FULL ? storage::RecordDetail::kWhole
                                      : storage::RecordDetail::kWithoutEmbedding;
}

// How many of the first exercises have records that fit into one reply.
absl::StatusOr<int> CountFitting(Call& call, const storage::Course& course,
                                 const std::vector<std::string>& ids, v1::RecordView view) {
  if (!v1::RecordView_IsValid(view)) return BadField("record_view", "is not one that cogd knows");
  if (view == v1::RECORD_VIEW_UNSPECIFIED) return static_cast<int>(ids.size());
  ABSL_ASSIGN_OR_RETURN(
      std::vector<int64_t> bytes,
      storage::MeasureExercises(call.database(), course.key, ids, DetailOf(view)));
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return static_cast<int>(std::ranges::upper_bound(bytes, kMaxRecordBytes) - bytes.begin());
}

v1::Exercise ExerciseMessage(const LiveView& served, const std::string& id) {
  const CourseView& view = *served.view;
  const bool is_anchor = view.model && view.model->FindExercise(id).curve.is_anchored;
  if (view.model_version != 0 || is_anchor ||
      (served.live && served.model().FindExercise(id).WasSeen())) {
    return DescribeExercise(served.model(), id);
  }
  const auto found = view.catalog.labels.find(id);
  const Labels labels = found == view.catalog.labels.end() ? Labels{} : found->second;
  return DescribeExercise(view.catalog.tree, id, {.labels = labels});
}

// With the exercises that only their answers have made known.
std::vector<std::string> FetchExerciseIds(const Page& page, const LiveView& served) {
  std::vector<std::string> ids = page.Fetch(served.view->exercise_ids);
  if (!served.live) return ids;
  const std::vector<std::string>& all = served.model().exercise_ids.ids();
  ids.insert(ids.end(), all.begin() + served.view->frozen_model().exercise_ids.size(), all.end());
  std::ranges::sort(ids);
  return page.Fetch(ids);
}

// Fills a reply of BatchGetExercises or ListExercises. Texts are too large to keep in memory, so
// the records come from the database.
template <typename Reply>
absl::Status DescribeExercises(Call& call, const storage::Course& course, const LiveView& served,
                               const std::vector<std::string>& ids, v1::RecordView record_view,
                               Reply& reply) {
  storage::ExerciseRecords records;
  if (record_view != v1::RECORD_VIEW_UNSPECIFIED) {
    ABSL_ASSIGN_OR_RETURN(
        records, storage::ReadExercises(call.database(), course.key, ids, DetailOf(record_view)));
  }
  for (const std::string& id : ids) {
    ThrowIfCancelled();
    v1::Exercise& exercise = *reply.add_exercises() = ExerciseMessage(served, id);
    if (const auto record = records.find(id); record != records.end()) {
      *exercise.mutable_record() = RecordMessage(record->second);
    }
  }
  reply.set_model_version(served.view->model_version);
  reply.set_watermark(course.watermark);
  reply.set_catching_up(served.is_catching_up);
  return absl::OkStatus();
}

absl::Status CheckExpected(const v1::ExerciseRecord& expected, const ExerciseRecord& record) {
  ABSL_ASSIGN_OR_RETURN(const ExerciseChange change, ToChange(expected, {}));
  ExerciseRecord changed = record;
  change.ApplyTo(changed);
  if (changed == record) return absl::OkStatus();
  return absl::AbortedError("differs from the exercise's record, so nothing was changed");
}

absl::Status Handle(Call& call, const v1::UpdateExercisesRequest& request,
                    v1::UpdateExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                        UpdatedIds(request.updates(), "fields"));
  ABSL_RETURN_IF_ERROR(CheckRecordMask(request.update_mask()));
  std::vector<ExerciseChange> changes;
  std::vector<ExerciseFields> fields;
  EmbeddingLength length;
  for (int i = 0; i < request.updates_size(); ++i) {
    absl::StatusOr<ExerciseChange> change =
        ToChange(request.updates(i).record(), request.update_mask());
    const absl::Status status =
        change.ok() ? length.Check(change->values.embedding) : change.status();
    ABSL_RETURN_IF_ERROR(At("updates", i, At("record", status)));
    fields.push_back(change->fields);
    changes.push_back(*std::move(change));
  }
  const auto edit = [&](storage::ExerciseRecords& records) -> absl::Status {
    for (int i = 0; i < request.updates_size(); ++i) {
      if (const v1::ExerciseUpdate& update = request.updates(i); update.has_expected_record()) {
        ABSL_RETURN_IF_ERROR(
            At("updates", i,
               At("expected_record", CheckExpected(update.expected_record(), records[ids[i]]))));
      }
      changes[i].ApplyTo(records[ids[i]]);
    }
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(const int64_t watermark,
                        storage::EditExercises(call.database(), request.course_id(), ids, fields,
                                               edit, request.import_id()));
  reply.set_watermark(watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::UpdateLabelsRequest& request,
                    v1::UpdateLabelsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                        UpdatedIds(request.updates(), "concepts"));
  const auto edit = [&](const ConceptTree& tree, LabelsByExercise& labels) -> absl::Status {
    for (int i = 0; i < request.updates_size(); ++i) {
      ABSL_RETURN_IF_ERROR(call.database().CheckCancellation());
      ABSL_RETURN_IF_ERROR(At("updates", i, Apply(request.updates(i), tree, labels[ids[i]])));
    }
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(
      const int64_t watermark,
      storage::EditLabels(call.database(), request.course_id(), ids, edit, request.import_id()));
  reply.set_watermark(watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::BatchGetExercisesRequest& request,
                    v1::BatchGetExercisesResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIds("exercise_ids", request.exercise_ids()));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const LiveView served, ReadLiveView(call, course));
  const std::vector<std::string> ids(request.exercise_ids().begin(), request.exercise_ids().end());
  ABSL_ASSIGN_OR_RETURN(const int fitting, CountFitting(call, course, ids, request.record_view()));
  if (fitting < std::ssize(ids)) {
    return BadField(
        "exercise_ids",
        absl::StrCat("names records of more than ", kMaxRecordBytes >> 20,
                     " MB together; ask for the first ", fitting, " and then the rest"));
  }
  return DescribeExercises(call, course, served, ids, request.record_view(), reply);
}

absl::Status Handle(Call& call, const v1::ListExercisesRequest& request,
                    v1::ListExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const LiveView served, ReadLiveView(call, course, request.model_version()));
  std::vector<std::string> ids = FetchExerciseIds(page, served);
  ABSL_ASSIGN_OR_RETURN(const int fitting, CountFitting(call, course, ids, request.record_view()));
  reply.set_next_page_token(
      page.AtMost(fitting).Cut(ids, [](const std::string& last) { return Cursor{.id = last}; }));
  return DescribeExercises(call, course, served, ids, request.record_view(), reply);
}

absl::Status Handle(Call& call, const v1::ReserveExerciseRequest& request,
                    v1::ReserveExerciseResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("editor_id", request.editor_id()));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("exercise_id", request.exercise_id()));
  ABSL_ASSIGN_OR_RETURN(const bool is_reserved,
                        storage::ReserveExercise(call.database(), request.course_id(),
                                                 request.editor_id(), request.exercise_id()));
  reply.set_reserved(is_reserved);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::SuggestExercisesToLabelRequest& request,
                    v1::SuggestExercisesToLabelResponse& reply) {
  if (request.count() < 0 || request.count() > kMaxBatchIds) {
    return BadField("count", absl::StrCat(request.count(), " is not from 1 to ", kMaxBatchIds));
  }
  ABSL_RETURN_IF_ERROR(CheckIds("excluded_exercise_ids", request.excluded_exercise_ids()));
  ABSL_ASSIGN_OR_RETURN(const auto trained, ReadTrainedView(call));
  const Model& model = trained->frozen_model();
  std::vector<int> excluded = trained->curves.retired();
  for (const std::string& id : request.excluded_exercise_ids()) {
    if (const std::optional<int> known = model.exercise_ids.Find(id)) excluded.push_back(*known);
  }
  const int count = request.count() > 0 ? request.count() : kDefaultSuggestions;
  for (const Suggestion& suggestion : SuggestExercises(model, count, excluded)) {
    *reply.add_suggestions() = DescribeSuggestion(model, suggestion);
  }
  reply.set_model_version(trained->model_version);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListSuspectLabelsRequest& request,
                    v1::ListSuspectLabelsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const auto trained, ReadTrainedView(call));
  const Model& model = trained->frozen_model();
  // The cursor holds odds, because a position would skip suspects when earlier ones are corrected.
  // The bit patterns of positive numbers sort in the same order as the numbers.
  const auto cursor_of = [&](const Suspect& suspect) {
    return Cursor{std::bit_cast<int64_t>(suspect.Odds()),
                  model.exercise_ids.ids()[suspect.exercise]};
  };
  std::vector<Suspect> suspects = FindSuspects(model);
  std::erase_if(suspects, [&](const Suspect& suspect) {
    const Cursor own = cursor_of(suspect);
    return own.number > page.before() || (own.number == page.before() && own.id <= page.after().id);
  });
  reply.set_next_page_token(page.Cut(suspects, cursor_of));
  for (const Suspect& suspect : suspects) *reply.add_suspects() = DescribeSuspect(model, suspect);
  reply.set_model_version(trained->model_version);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::CheckExercisesRequest& request,
                    v1::CheckExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const auto trained, ReadTrainedView(call));
  ABSL_RETURN_IF_ERROR(CheckIds("exercise_ids", request.exercise_ids()));
  std::vector<std::string> named;
  for (const std::string& id :
       std::set(request.exercise_ids().begin(), request.exercise_ids().end())) {
    if (trained->frozen_model().exercise_ids.Find(id)) named.push_back(id);
  }
  const std::vector<std::string>& ids =
      request.exercise_ids().empty() ? trained->exercise_ids : named;
  std::vector<v1::ExerciseCheck> checks;
  for (auto id = std::ranges::upper_bound(ids, page.after().id);
       id != ids.end() && std::ssize(checks) < page.fetch_limit(); ++id) {
    ThrowIfCancelled();
    v1::ExerciseCheck check = DescribeCheck(trained->frozen_model(), *id);
    if (!request.flagged_only() || !check.flags().empty()) checks.push_back(std::move(check));
  }
  reply.set_next_page_token(page.Cut(
      checks, [](const v1::ExerciseCheck& last) { return Cursor{.id = last.exercise_id()}; }));
  reply.mutable_checks()->Add(checks.begin(), checks.end());
  reply.set_model_version(trained->model_version);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetCoverageRequest& /*request*/,
                    v1::GetCoverageResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course));
  if (view->model_version != 0) {
    DescribeCoverage(view->frozen_model(), reply);
  } else {
    DescribeCoverage(view->catalog.tree, view->catalog.labels, reply);
  }
  reply.set_model_version(view->model_version);
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> ExerciseMethods() {
  return {MethodFor<v1::UpdateLabelsRequest>(Handle),
          MethodFor<v1::UpdateExercisesRequest>(Handle),
          MethodFor<v1::BatchGetExercisesRequest>(Handle),
          MethodFor<v1::ListExercisesRequest>(Handle),
          MethodFor<v1::SearchExercisesRequest>(SearchExercises),
          MethodFor<v1::ReserveExerciseRequest>(Handle),
          MethodFor<v1::SuggestExercisesToLabelRequest>(Handle),
          MethodFor<v1::ListSuspectLabelsRequest>(Handle),
          MethodFor<v1::CheckExercisesRequest>(Handle),
          MethodFor<v1::GetCoverageRequest>(Handle)};
}

}  // namespace cogd
