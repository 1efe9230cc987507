#pragma once

#include <cstdio>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

namespace cogd::storage {

// Runs the SQL script that pg_restore prints, in one transaction. pg_restore can connect by itself,
// but it then sends a setting that servers before Postgres 17 refuse. `confirm` is called at the
// script's end, and nothing is committed unless it returns OK.
absl::Status RunDumpScript(const std::string& url, FILE* script,
                           absl::FunctionRef<absl::Status()> confirm);

}  // namespace cogd::storage
