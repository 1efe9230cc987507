#pragma once

#include <cstddef>

#include <google/protobuf/arena.h>
#include <grpcpp/support/message_allocator.h>

namespace cogd {

// Allocates a call's request and reply in one arena, which saves an allocation for each concept.
template <typename Request, typename Reply>
class ArenaMessages final : public grpc::MessageAllocator<Request, Reply> {
 public:
  grpc::MessageHolder<Request, Reply>* AllocateMessages() override { return new Holder; }

 private:
  static constexpr size_t kFirstBlockBytes = 16 << 10;  // Enough for a hundred concepts.

  class Holder final : public grpc::MessageHolder<Request, Reply> {
   public:
    Holder() {
      this->set_request(google::protobuf::Arena::Create<Request>(&arena_));
      this->set_response(google::protobuf::Arena::Create<Reply>(&arena_));
    }

    void Release() override { delete this; }

   private:
    google::protobuf::Arena arena_{{.start_block_size = kFirstBlockBytes}};
  };
};

}  // namespace cogd
