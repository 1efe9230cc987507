#include "encoder/download.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "encoder/encoder.h"
#include "encoder/folder_files.h"
#include "validation/errors.h"
#include "web/fetch.h"

namespace cogd {
namespace {

// Only these are ever written, whatever a server lists. The largest come last.
constexpr auto kEncoderFiles = std::to_array<std::string_view>(
    {"modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "config.json",
     "README.md", "tokenizer.json", "sentencepiece.bpe.model", "model.safetensors"});

struct PublishedFile {
  std::string name;
  size_t size;
  bool is_large;  // Then the hash is SHA-256, and otherwise that of Git.
  std::string hash;

  bool Matches(std::string_view bytes) const {
    const std::string blob =
        is_large ? "" : absl::StrCat("blob ", bytes.size(), std::string(1, '\0'), bytes);
    const std::string_view hashed = is_large ? bytes : blob;
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned length = 0;
    EVP_Digest(hashed.data(), hashed.size(), digest.data(), &length,
               is_large ? EVP_sha256() : EVP_sha1(), nullptr);
    return hash == absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), length});
  }
};

std::vector<PublishedFile> FilesIn(const std::string& listing) {
  const nlohmann::json listed = nlohmann::json::parse(listing);
  std::vector<PublishedFile> files;
  for (const std::string_view name : kEncoderFiles) {
    for (const nlohmann::json& each : listed) {
      if (each.at("path").get<std::string>() != name) continue;
      const bool is_large = each.contains("lfs");
      files.push_back({std::string(name), each.at("size"), is_large,
                       (is_large ? each["lfs"] : each).at("oid")});
    }
  }
  return files;
}

// A crash leaves no file cut short under its real name.
absl::Status WriteWhole(const std::filesystem::path& path, std::string_view bytes) {
  const std::string partial = path.string() + ".partial";
  std::error_code error;
  create_directories(path.parent_path(), error);
  std::ofstream out(partial, std::ios::binary);
  out << bytes;
  out.close();
  if (out && std::rename(partial.c_str(), path.c_str()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write " + path.string());
}

}  // namespace

absl::Status DownloadEncoder(const std::string& name, const std::filesystem::path& folder,
                             absl::FunctionRef<void(std::string_view, double)> show) {
  constexpr size_t kMaxListingSize = 10 << 20;
  const char* chosen = std::getenv("HF_ENDPOINT");
  const std::string_view hub =
      absl::StripSuffix(chosen != nullptr ? chosen : "https://huggingface.co", "/");
  const std::string model =
      name.find('/') == std::string::npos ? "sentence-transformers/" + name : name;
  const std::string listing_url =
      absl::StrCat(hub, "/api/models/", model, "/tree/main?recursive=true");
  ABSL_ASSIGN_OR_RETURN(
      const WebReply listing,
      Fetch({.url = listing_url, .max_bytes = kMaxListingSize, .follows_redirects = true}));
  const auto files =
      Catching(absl::StatusCode::kUnavailable, [&] { return FilesIn(listing.body); });
  ABSL_RETURN_IF_ERROR(At(listing_url, files.status()));
  if (files->empty() || files->front().name != kEncoderFiles.front() ||
      files->back().name != kEncoderFiles.back()) {
    return absl::InvalidArgumentError(
        model + " is not a sentence-transformers model with weights in model.safetensors");
  }

  // Half of one model and half of another would pass for neither.
  FolderFiles present(folder);
  const auto is_whole = [&](const PublishedFile& file) {
    const auto bytes =
        Catching(absl::StatusCode::kUnknown, [&] { return present.Read(file.name); });
    return bytes.ok() && file.Matches(*bytes);
  };
  for (const std::string_view own : kEncoderFiles) {
    const auto file = std::ranges::find(*files, own, &PublishedFile::name);
    if (!present.Has(std::string(own)) || (file != files->end() && is_whole(*file))) continue;
    return absl::FailedPreconditionError(absl::StrCat((folder / own).string(),
                                                      " is damaged or is not that of ", model,
                                                      "; delete it, or choose another folder"));
  }

  double total = 0;
  for (const PublishedFile& file : *files) total += static_cast<double>(file.size);
  for (size_t done = 0; const PublishedFile& file : *files) {
    const auto count = [&, before = std::exchange(done, done + file.size)](size_t bytes) {
      show(file.name, static_cast<double>(before + bytes) / total);
    };
    if (present.Has(file.name)) continue;
    const std::string url = absl::StrCat(hub, "/", model, "/resolve/main/", file.name);
    ABSL_ASSIGN_OR_RETURN(
        const WebReply fetched,
        Fetch({.url = url, .max_bytes = file.size, .follows_redirects = true, .show = count}));
    if (!file.Matches(fetched.body)) {
      return absl::DataLossError(url + " does not match its published hash; try again");
    }
    ABSL_RETURN_IF_ERROR(WriteWhole(folder / file.name, fetched.body));
  }
  return OpenEncoder(folder).status();
}

}  // namespace cogd
