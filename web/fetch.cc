#include "web/fetch.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <curl/curl.h>

namespace cogd {
namespace {

// The library's own default is in the toolchain, which an installation lacks.
const char* CertificateFile() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
  const char* red_hat = "/etc/pki/tls/certs/ca-bundle.crt";
  return std::filesystem::exists(red_hat) ? red_hat : "/etc/ssl/certs/ca-certificates.crt";
}

void Limit(CURL* curl, const WebRequest& request) {
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CAINFO, CertificateFile());
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, request.follows_redirects ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(request.max_bytes + 1));
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 300L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  if (request.deadline) {
    const int64_t millis = absl::ToInt64Milliseconds(*request.deadline - absl::Now());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<int64_t>(millis, 1));
  }
}

}  // namespace

absl::StatusOr<WebReply> Fetch(const WebRequest& request) {
  struct Transfer {
    const WebRequest* request;
    WebReply reply;
  } transfer{&request};
  const curl_write_callback take = [](char* bytes, size_t, size_t count, void* place) {
    Transfer& own = *static_cast<Transfer*>(place);
    own.reply.body.append(bytes, count);
    if (own.request->show) own.request->show(own.reply.body.size());
    return count;
  };
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const std::string& each : request.headers) {
    headers.reset(curl_slist_append(headers.release(), each.c_str()));
  }
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::array<char, CURL_ERROR_SIZE> cause{};
  Limit(curl.get(), request);
  curl_easy_setopt(curl.get(), CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "cogd");
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  if (!request.form.empty()) curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, request.form.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, take);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &transfer);
  const auto failure = [&](const auto&... parts) {
    return absl::UnavailableError(absl::StrCat("cannot get ", request.url, ": ", parts...));
  };
  if (curl_easy_perform(curl.get()) != CURLE_OK) return failure(cause.data());
  int64_t status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) return failure("the reply has the status ", status);
  curl_header* link = nullptr;
  for (size_t index = 0;
       curl_easy_header(curl.get(), "link", index, CURLH_HEADER, -1, &link) == CURLHE_OK; ++index) {
    absl::StrAppend(&transfer.reply.links, index == 0 ? "" : ", ", link->value);
  }
  return std::move(transfer.reply);
}

}  // namespace cogd
