#pragma once

#include "model/format/byte_stream.h"
#include "model/parameters/dynamics.h"

// The part of a model's bytes that format version 2 adds.
namespace cogd {

void PutDynamics(ByteWriter& out, const Dynamics& dynamics);
Dynamics GetDynamics(ByteReader& in, int dimension_count);

}  // namespace cogd
