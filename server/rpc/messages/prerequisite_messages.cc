#include "server/rpc/messages/prerequisite_messages.h"

#include <algorithm>
#include <vector>

#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"

namespace cogd {
namespace {

PrerequisiteEvidence EvidenceOn(const CourseView& view, const Prerequisite& prerequisite) {
  if (!view.model) return {};
  const EvidenceByPrerequisite& weighed = view.model->record.prerequisites;
  const auto found = weighed.find(prerequisite);
  return found == weighed.end() ? PrerequisiteEvidence{} : found->second;
}

void Describe(const Prerequisite& prerequisite, const PrerequisiteEvidence& evidence,
              v1::PrerequisiteCheck& check) {
  check.mutable_prerequisite()->set_concept_id(prerequisite.concept_id);
  check.mutable_prerequisite()->set_prerequisite_id(prerequisite.prerequisite_id);
  check.set_verdict(ToProtoEnum<v1::PrerequisiteCheck::Verdict>(evidence.verdict));
  check.set_student_count(evidence.students);
  if (evidence.students == 0) return;
  check.set_concept_score(evidence.concept_score);
  check.set_prerequisite_score(evidence.prerequisite_score);
  check.set_correlation(evidence.correlation);
}

}  // namespace

absl::Status DescribePrerequisites(const CourseView& view,
                                   const v1::ListPrerequisitesRequest& request,
                                   v1::ListPrerequisitesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  const std::vector<Prerequisite>& all = view.catalog.records.prerequisites;
  std::vector<int64_t> places;
  for (int64_t place = std::max<int64_t>(page.after().number, 0);
       place < std::ssize(all) && std::ssize(places) < page.fetch_limit(); ++place) {
    if (!request.contradicted_only() || EvidenceOn(view, all[place]).IsContradiction()) {
      places.push_back(place);
    }
  }
  reply.set_next_page_token(page.Cut(places, [](int64_t last) { return Cursor{last + 1}; }));
  for (const int64_t place : places) {
    Describe(all[place], EvidenceOn(view, all[place]), *reply.add_checks());
  }
  reply.set_model_version(view.model_version);
  return absl::OkStatus();
}

}  // namespace cogd
