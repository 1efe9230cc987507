#pragma once

#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include <google/protobuf/text_format.h>
#include <grpcpp/generic/generic_stub.h>

#include "storage/admin/tokens.h"
#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"

namespace cogd {

// The trained course "maths" belongs to one tenant, and the empty course "music" to another.
class Access : public WithAModel {
 protected:
  struct Outcome {
    absl::Status status;
    std::string everything;  // All that the caller receives.
    std::string next_page_token;
  };

  Access() {
    Call(&Courses::CreateCourse, "course_id: 'music'");
    ReplaceServer({.requires_tokens = true});
  }

  void SignIn(const storage::Grant& grant) {
    token = Must(storage::CreateToken(database, "", grant)).secret;
    ASSERT_TRUE(Eventually([&] { return StatusOf(&Courses::ListCourses).ok(); }));
  }

  // Asks the server, so that no service can be forgotten here.
  std::vector<const google::protobuf::MethodDescriptor*> AllMethods() const {
    std::vector<const google::protobuf::MethodDescriptor*> methods;
    std::istringstream names(OutputOf({COGD_GRPCURL, "-plaintext", Address(), "list"}));
    for (std::string name; names >> name;) {
      if (name.starts_with("grpc.")) continue;  // Health and reflection.
      const auto* service =
          google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
      for (int i = 0; i < service->method_count(); ++i) methods.push_back(service->method(i));
    }
    EXPECT_GE(methods.size(), 33);
    return methods;
  }

  // Sends one request with the course and `fields`, and reads at most one reply.
  Outcome Probe(const google::protobuf::MethodDescriptor& method, const std::string& course_id,
                const std::string& fields = "") {
    auto* factory = google::protobuf::MessageFactory::generated_factory();
    const std::unique_ptr<google::protobuf::Message> request(
        factory->GetPrototype(method.input_type())->New());
    const std::unique_ptr<google::protobuf::Message> reply(
        factory->GetPrototype(method.output_type())->New());
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(fields, request.get())) << fields;
    if (const auto* field = method.input_type()->FindFieldByName("course_id")) {
      request->GetReflection()->SetString(request.get(), field, course_id);
    }
    grpc::ClientContext context;
    Prepare(context);
    grpc::CompletionQueue queue;
    const auto call =
        grpc::TemplatedGenericStub<google::protobuf::Message, google::protobuf::Message>(channel)
            .PrepareUnaryCall(&context,
                              absl::StrCat("/", method.service()->full_name(), "/", method.name()),
                              *request, &queue);
    grpc::Status status;
    call->StartCall();
    call->Finish(reply.get(), &status, nullptr);
    void* tag = nullptr;
    bool is_ok = false;
    queue.Next(&tag, &is_ok);
    const auto* next = method.output_type()->FindFieldByName("next_page_token");
    return {ToStatus(status),
            status.error_message() + status.error_details() + reply->SerializeAsString(),
            next == nullptr ? "" : reply->GetReflection()->GetString(*reply, next)};
  }
};

}  // namespace cogd
