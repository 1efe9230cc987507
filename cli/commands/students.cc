#include "cli/commands/students.h"

#include <iostream>
#include <map>

#include <absl/status/status_macros.h>

#include "cli/client/send_records.h"
#include "cli/commands/cells.h"
#include "cli/tables/table_reader.h"
#include "cogd/v1/student.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {

absl::Status PrintStudents(const ClientOptions& options, const StudentChoice& choice) {
  using Request = v1::ListStudentsRequest;
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--group", choice.group_id));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--search", choice.query));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--concept", choice.concept_id));
  const std::map<std::string, Request::Order> orders = {
      {"", choice.concept_id.empty() ? Request::ORDER_UNSPECIFIED : Request::ORDER_PROFICIENCY},
      {"proficiency", Request::ORDER_PROFICIENCY},
      {"mastered", Request::ORDER_MASTERED},
      {"answers", Request::ORDER_ANSWERS},
      {"last-answer", Request::ORDER_LAST_ANSWER}};
  Request request;
  request.set_course_id(options.course_id);
  request.set_group_id(choice.group_id);
  request.set_query(choice.query);
  request.set_order(orders.at(choice.order));
  request.set_concept_id(choice.concept_id);
  request.set_descending(choice.is_descending);
  TableWriter table(
      std::cout, options.format,
      {"student_id", "student_name", "answers", "proficiency", "mastered", "last_answer"});
  const auto add_page = [&](const v1::ListStudentsResponse& page) {
    for (const v1::ListedStudent& each : page.students()) {
      table.Add({each.student_id(), each.display_name(), each.answer_count(),
                 CellIf(each.has_proficiency(), each.proficiency()), each.mastered_count(),
                 each.has_last_answer_time() ? TimeText(each.last_answer_time()) : ""});
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPageOf(&v1::StudentService::Stub::ListStudents, request, add_page));
  return table.Finish();
}

absl::Status ImportStudentNames(const ClientOptions& options, const RosterFile& file) {
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(file.path, {{"student_id", "student_name"}, {}, file.aliases},
                        file.options));
  std::map<std::string, std::string> names;
  ABSL_RETURN_IF_ERROR(row.ForEach([&] {
    names[std::string(row["student_id"])] = row["student_name"];
    return CheckStudentName(row["student_id"], row["student_name"]);
  }));
  ABSL_RETURN_IF_ERROR(SendStudentNames(Client(options.server), options.course_id, names));
  TableWriter table(std::cout, options.format, {"students"});
  table.Add({std::ssize(names)});
  return table.Finish();
}

}  // namespace cogd
