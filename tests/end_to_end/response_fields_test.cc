// These tests follow the table of a response's fields, so they cover a new field as they are.
#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <google/protobuf/util/json_util.h>
#include <nlohmann/json.hpp>

#include "messages/response_messages.h"
#include "storage/responses/insertion.h"
#include "storage/training/training_data.h"
#include "tests/end_to_end/service.h"
#include "tests/model/through_trainer_input.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

// Its fields have whole numbers that differ from each other and from their defaults. Every third
// response lacks its details.
Response NumberedAttempt(int number) {
  Response response{.exercise = absl::StrCat("e", number),
                    .time = ResponseTime::Given(1'700'000'000'000'000 + number * 1'000'000L)};
  ForEachField(
      [&](const ResponseField& field, auto& member) {
        if (field.is_detail && number % 3 == 1) return;
        SetFieldValue(member, std::min<double>(field.least + field.tag + number % 5, field.most));
      },
      response);
  return response;
}

// Its keys are both the columns of files and the names in the protos.
nlohmann::json RowOfAttempt(const Response& response) {
  nlohmann::json row = {
      {"exercise_id", response.exercise},
      {"occurred_at",
       absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMicros(response.time.unix_micros),
                        absl::UTCTimeZone())}};
  ForEachField(
      [&](const ResponseField& field, const auto& member) {
        row[field.name] = nullptr;
        if (const std::optional<double> value = FieldValue(member))
          row[field.name] = std::lround(*value);
      },
      response);
  return row;
}

class ResponseFields : public Service {
 protected:
  ResponseFields() {
    Serve(Place() + Words{"--no-worker"});
    OutputOf(Client({"import", "--concepts", folder / "concepts.csv"}));
  }

  void Record(int count) {
    nlohmann::json request = {{"course_id", "c"}};
    for (int number = 0; number < count; ++number) {
      nlohmann::json& message = request["responses"][number] = {{"student_id", "ann"}};
      const nlohmann::json row = RowOfAttempt(sent.emplace_back(NumberedAttempt(number)));
      for (const auto& cell : row.items()) {
        if (!cell.value().is_null()) message[cell.key()] = cell.value();
      }
    }
    Grpcurl("cogd.v1.ResponseService/RecordResponses", request.dump());
  }

  void ExpectAllToArrive() {
    storage::Database database(EmbeddedUrl());
    EXPECT_EQ(Must(storage::ReadLiveResponses(database, "c", {"ann"})).by_student[0], sent);
    const DataSet data = Must(storage::ReadTrainingData(database, "c")).data;
    EXPECT_EQ(ThroughTrainerInput(data).data.ResponsesOf(0), sent);
    for (const char* list : {"list", "changes"}) {
      const auto rows = nlohmann::json::parse(OutputOf(
          {"cogd", "responses", list, "--server", address, "--course", "c", "--format", "json"}));
      ASSERT_EQ(rows.size(), sent.size());
      for (size_t place = 0; place < sent.size(); ++place) {
        ForEachField(
            [&](const ResponseField& field, const auto&) {
              EXPECT_EQ(rows[place].at(field.name), RowOfAttempt(sent[place]).at(field.name));
            },
            sent[place]);
      }
    }
  }

  std::vector<Response> sent;
};

TEST_F(ResponseFields, ThoseOfASmallBatchAreListedAndReachTheModel) {
  Record(4);
  ExpectAllToArrive();
}

TEST_F(ResponseFields, ThoseOfACopiedBatchAreListedAndReachTheModel) {
  Record(storage::kMinRowsToCopy);
  ExpectAllToArrive();
}

TEST_F(ResponseFields, ThoseOfAFileAreListedAndReachTheModel) {
  const nlohmann::json first = RowOfAttempt(NumberedAttempt(0));
  std::string file = "student_id";
  for (const auto& column : first.items()) absl::StrAppend(&file, ",", column.key());
  for (int number = 0; number < 4; ++number) {
    file += "\nann";
    for (const nlohmann::json& cell : RowOfAttempt(sent.emplace_back(NumberedAttempt(number)))) {
      absl::StrAppend(&file, ",", cell.is_null() ? "" : cell.dump());
    }
  }
  OutputOf(Client({"import", "--responses", folder.Write("fields.csv", file)}));
  ExpectAllToArrive();
}

TEST(AnswerFields, AreReadAsThoseOfAResponse) {
  const Response response = NumberedAttempt(0);
  v1::Answer answer;
  ASSERT_EQ(google::protobuf::util::JsonStringToMessage(RowOfAttempt(response).dump(), &answer),
            absl::OkStatus());
  EXPECT_EQ(Must(FromProto(answer)), response);
}

}  // namespace
}  // namespace cogd
