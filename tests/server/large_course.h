#pragma once

#include <memory>
#include <string>
#include <vector>

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/byte_buffer.h>

namespace cogd {

// A serialised request, with its method as "Service/Method".
struct RawRequest {
  RawRequest(const std::string& method, const std::string& content);

  grpc::Status Send(const std::shared_ptr<grpc::Channel>& channel,
                    grpc::ClientContext& context) const;

  std::string path;
  grpc::ByteBuffer bytes;
};

// A RecordResponses of 16 MB, which has eight million empty rows.
RawRequest EmptyRows(const std::string& course_id);
// A valid UpdateExercises of nearly 16 MB.
RawRequest LongTexts(const std::string& course_id);

// A course with a made-up model, which needs no training. Its students have the ids "0" to "99",
// and its exercises "e0", "e1" and so on. The exercise "wide" is labelled with half of the
// concepts. Each concept needs the two before it, and the group "all" has every student.
struct LargeCourse {
  std::string id;
  int concepts;
  int exercises;
  int answers_per_student;

  void Store(const std::string& database_url) const;

  struct NamedRequest {
    std::string name;
    RawRequest request;
  };
  // For each method that computes, a request at the limits of the API.
  std::vector<NamedRequest> HeaviestRequests() const;
};

}  // namespace cogd
