#include "web/urls.h"

#include <memory>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>

namespace cogd {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string PartOf(const CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, CURLU_NO_DEFAULT_PORT) != CURLUE_OK) return "";
  return CurlText(text, curl_free).get();
}

}  // namespace

std::string PercentEncoded(std::string_view text) {
  const std::string whole(text);  // libcurl takes a length of 0 to mean "up to the NUL".
  return CurlText(curl_easy_escape(nullptr, whole.c_str(), static_cast<int>(whole.size())),
                  curl_free)
      .get();
}

std::string PercentDecoded(std::string_view text) {
  const std::string whole(text);
  int size = 0;
  const CurlText bytes(
      curl_easy_unescape(nullptr, whole.c_str(), static_cast<int>(whole.size()), &size), curl_free);
  return {bytes.get(), static_cast<size_t>(size)};
}

Form ParseForm(std::string_view text) {
  Form form;
  const std::string spaced = absl::StrReplaceAll(text, {{"+", " "}});
  for (const std::string_view field : absl::StrSplit(spaced, '&', absl::SkipEmpty())) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(field, absl::MaxSplits('=', 1));
    form.emplace(PercentDecoded(parts.first), PercentDecoded(parts.second));
  }
  return form;
}

std::string FormText(const Form& form) {
  std::string text;
  for (const auto& [name, value] : form) {
    absl::StrAppend(&text, text.empty() ? "" : "&", name, "=", PercentEncoded(value));
  }
  return text;
}

std::string OriginOf(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_DISALLOW_USER) != CURLUE_OK) {
    return "";
  }
  const std::string scheme = PartOf(parsed.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return "";
  const std::string port = PartOf(parsed.get(), CURLUPART_PORT);
  return absl::StrCat(scheme, "://", absl::AsciiStrToLower(PartOf(parsed.get(), CURLUPART_HOST)),
                      port.empty() ? "" : ":", port);
}

}  // namespace cogd
