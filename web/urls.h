#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace cogd {

// The fields of a query, or of a form's body.
using Form = std::map<std::string, std::string, std::less<>>;

std::string PercentEncoded(std::string_view text);
std::string PercentDecoded(std::string_view text);
Form ParseForm(std::string_view text);
std::string FormText(const Form& form);

// As a browser writes it. Empty unless `url` is an HTTP or HTTPS address without a user's name.
std::string OriginOf(const std::string& url);

}  // namespace cogd
