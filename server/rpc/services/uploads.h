#pragma once

#include "cogd/v1/import.pb.h"
#include "server/rpc/calls/call.h"

// The calls that bring a file, which the command line's own reader and importer handle.
namespace cogd {

absl::Status PreviewUpload(Call& call, const v1::PreviewFileRequest& request,
                           v1::PreviewFileResponse& reply);
absl::Status ImportUpload(Call& call, const v1::ImportFileRequest& request,
                          v1::ImportFileResponse& reply);

}  // namespace cogd
