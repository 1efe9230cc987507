#include "encoder/encoder.h"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "encoder/folder_files.h"
#include "encoder/tokenizer.h"
#include "encoder/weights_file.h"

namespace cogd {
namespace {

// Returns the folder of the pooling's settings. Every embedding is normalised in any case.
std::string ReadModules(FolderFiles& files) {
  const nlohmann::json modules = files.ReadJson("modules.json");
  nlohmann::json kinds = nlohmann::json::array();
  for (const nlohmann::json& each : modules) {
    const std::string type = each.at("type");
    const std::string kind = type.substr(type.rfind('.') + 1);
    if (kind != "Normalize") kinds.push_back(kind);
  }
  RequireSupported("the list of modules", kinds, nlohmann::json::array({"Transformer", "Pooling"}));
  RequireSupported("the transformer's path", modules[0].at("path"), "");
  return modules[1].at("path");
}

bool PoolsFirstToken(const nlohmann::json& pooling) {
  std::vector<std::string> modes;
  for (const auto& each : pooling.items()) {
    if (each.key().starts_with("pooling_mode_") && each.value() == true)
      modes.push_back(each.key());
  }
  if (modes == std::vector<std::string>{"pooling_mode_cls_token"}) return true;
  if (modes == std::vector<std::string>{"pooling_mode_mean_tokens"}) return false;
  throw std::runtime_error("cogd supports only pooling by the mean or by the first token");
}

Encoder ReadEncoder(FolderFiles& files) {
  const bool pools_first_token =
      PoolsFirstToken(files.ReadJson(ReadModules(files) + "/config.json"));
  const nlohmann::json settings = files.ReadJson("sentence_bert_config.json");
  const int64_t wanted_length = settings.at("max_seq_length");
  const bool lowers_case = settings.value("do_lower_case", false);
  CheckedWeights checked = ReadWeights(files);
  checked.weights.pools_first_token = pools_first_token;
  const int64_t length = std::min(wanted_length, checked.position_count);
  Tokenizer tokenizer = ReadTokenizer(files);
  if (length < 3 || tokenizer.token_count > checked.token_count) {
    throw std::runtime_error("it does not fit the model's vocabulary or length");
  }
  if (lowers_case && tokenizer.split("Ab") != tokenizer.split("ab")) {
    throw std::runtime_error("it keeps capitals, and cogd does not support do_lower_case then");
  }
  const auto tokenize = [tokenizer = std::move(tokenizer), length](std::string_view text) {
    TokenIds ids = tokenizer.split(text);
    ids.insert(ids.begin(), tokenizer.first);
    ids.resize(std::min(std::ssize(ids), length - 1));
    ids.push_back(tokenizer.last);
    return ids;
  };
  return {files.hash() | 1U, std::move(checked.weights), tokenize};
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Encoder>> OpenEncoder(const std::filesystem::path& folder) {
  if (folder.empty()) return nullptr;
  FolderFiles files(folder);
  try {
    return std::make_shared<const Encoder>(ReadEncoder(files));
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    // The JSON library starts with a number of its own.
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
    return absl::InvalidArgumentError(
        absl::StrCat("cannot use the encoder: ", files.last_path().string(), ": ", cause,
                     "; `cogd encoder download` gets one that works"));
  }
}

}  // namespace cogd
