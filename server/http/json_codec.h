#pragma once

#include "server/rpc/codec.h"

namespace cogd {

// Protobuf's JSON. A request must be a single slice.
extern const Codec kJsonCodec;

}  // namespace cogd
