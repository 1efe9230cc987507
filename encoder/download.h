#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

namespace cogd {

inline constexpr std::string_view kDefaultEncoder = "sentence-transformers/all-MiniLM-L6-v2";

// Gets the files that cogd needs of a model, from huggingface.co or from $HF_ENDPOINT, and checks
// them against their published hashes. Those that `folder` has whole are not fetched again. `show`
// gets each file's name, and the share of all bytes that is done.
absl::Status DownloadEncoder(const std::string& name, const std::filesystem::path& folder,
                             absl::FunctionRef<void(std::string_view, double)> show);

}  // namespace cogd
