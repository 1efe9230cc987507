#include "server/http/lti_pages.h"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "server/http/errors.h"
#include "server/monitoring/log.h"
#include "validation/checks.h"
#include "validation/records.h"
#include "web/escaped.h"

namespace cogd {
namespace {

constexpr uint64_t kMaxFormBytes = 64 << 10;

// The console's launch.ts takes the next step from `data`.
HttpReply PageOf(int status, std::string_view text, const Form& data = {}) {
  std::string html = R"(<!doctype html><html lang="en"><meta charset="utf-8"><title>cogd</title>)"
                     R"(<meta name="viewport" content="width=device-width">)"
                     R"(<link rel="stylesheet" href="../../console.css">)"
                     R"(<script type="module" src="../../console.js"></script><main)";
  for (const auto& [name, value] : data)
    absl::StrAppend(&html, " data-", name, "=\"", Escaped(value), "\"");
  absl::StrAppend(&html, R"(><p class="card" role="status">)", Escaped(text), "</p></main></html>");
  return {status, "text/html; charset=utf-8", std::move(html)};
}

HttpReply RefusalPage(const absl::Status& status) {
  return PageOf(ErrorReply(status).status,
                absl::StrCat("cogd cannot open, because ", status.message(),
                             ". Open it again from your platform, or tell its administrator."));
}

absl::StatusOr<HttpReply> LoginPage(const std::vector<lti::Platform>& platforms, Form form) {
  for (const char* name : {"iss", "login_hint", "target_link_uri"}) {
    if (form[name].empty())
      return absl::InvalidArgumentError(absl::StrCat("the login lacks ", name));
  }
  ABSL_RETURN_IF_ERROR(CheckText("target_link_uri", form["target_link_uri"], kMaxUrlBytes));
  const auto matches = [&](const lti::Platform& each) {
    return each.settings.issuer() == form["iss"] &&
           (form["client_id"].empty() || each.settings.client_id() == form["client_id"]);
  };
  if (std::ranges::count_if(platforms, matches) != 1) {
    return absl::PermissionDeniedError(
        "the login's issuer and client are not those of a registered platform");
  }
  const lti::Platform& platform = *std::ranges::find_if(platforms, matches);
  const lti::Login login{&platform, storage::RandomSecret(), form["target_link_uri"]};
  Form query = {{"scope", "openid"},
                {"response_type", "id_token"},
                {"response_mode", "form_post"},
                {"prompt", "none"},
                {"client_id", platform.settings.client_id()},
                {"redirect_uri", platform.UrlOf("launch")},
                {"login_hint", form["login_hint"]},
                {"nonce", login.nonce},
                {"state", lti::SignLogin(login)}};
  query.insert(form.extract("lti_message_hint"));
  const std::string& address = platform.settings.auth_url();
  const std::string next =
      absl::StrCat(address, absl::StrContains(address, '?') ? "&" : "?", FormText(query));
  return PageOf(200, "Signing in…", {{"state", query["state"]}, {"next", next}});
}

}  // namespace

std::string LtiPages::FramersOf(std::string_view course_id) const {
  if (backend_->tokens == nullptr) return "'none'";
  const auto platforms = backend_->tokens->platforms();
  const auto found = platforms->find(course_id);
  if (found == platforms->end()) return "'none'";
  std::set<std::string> origins;
  for (const lti::Platform& platform : found->second) {
    for (std::string& origin : platform.FrameOrigins()) origins.insert(std::move(origin));
  }
  return absl::StrJoin(origins, " ");
}

void LtiPages::Handle(Exchange& exchange, const std::string& course_id, std::string_view page) {
  exchange.SetReplyHeader("Cache-Control", "no-store");
  const bool is_launch = page == "launch";
  const bool is_post = exchange.method() == "POST";
  if (backend_->tokens == nullptr) {
    exchange.Reply(RefusalPage(absl::FailedPreconditionError(
        "the server would show everything to everybody; it must run with --require-tokens")));
  } else if (page == "keys") {
    // A platform may ask for the keys before it has given out the ids that a registration needs.
    const auto platforms = backend_->tokens->platforms();
    const auto found = platforms->find(course_id);
    exchange.Reply(
        {200, kJsonType,
         found == platforms->end() ? lti::PublicKeysOf({}) : lti::PublicKeysOf(found->second)});
  } else if (is_launch && !is_post) {
    exchange.Reply(RefusalPage(absl::InvalidArgumentError("a launch must come from a platform")));
  } else if (!is_post) {
    TakeForm(exchange, course_id, is_launch, ParseForm(exchange.query()));
  } else if (exchange.BodyBytes().value_or(UINT64_MAX) > kMaxFormBytes) {
    exchange.Reply(RefusalPage(
        absl::InvalidArgumentError("the form needs a Content-Length of at most 64 kB")));
  } else {
    exchange.ReadBody(
        [this, &exchange, course_id, is_launch](const absl::StatusOr<std::string>& body) {
          body.ok() ? TakeForm(exchange, course_id, is_launch, ParseForm(*body))
                    : exchange.Reply(RefusalPage(body.status()));
        });
  }
}

void LtiPages::TakeForm(Exchange& exchange, const std::string& course_id, bool is_launch,
                        Form form) {
  const auto platforms = backend_->tokens->platforms();
  if (!platforms->contains(course_id)) {
    exchange.Reply(
        RefusalPage(absl::PermissionDeniedError("no platform is registered for this course")));
    return;
  }
  if (!is_launch) {
    absl::StatusOr<HttpReply> page = LoginPage(platforms->at(course_id), std::move(form));
    exchange.Reply(page.ok() ? *std::move(page) : RefusalPage(page.status()));
    return;
  }
  absl::StatusOr<Shares::Permit> permit = launches_.TryAcquire(course_id);
  if (!permit.ok()) {
    exchange.Reply(RefusalPage(permit.status()));
    return;
  }
  pool_.Schedule(
      course_id, 0,
      [this, &exchange, course_id, form = std::move(form), permit = *std::move(permit)]() mutable {
        const absl::StatusOr<lti::Admission> admission = Launch(exchange, course_id, form);
        if (!admission.ok()) {
          Log(absl::LogSeverity::kWarning, "launch refused",
              {{"course", course_id}, {"error", admission.status().message()}});
          exchange.Reply(RefusalPage(admission.status()));
          return true;
        }
        exchange.Reply(PageOf(200, "Signing in…",
                              {{"state", form["state"]},
                               {"token", admission->token},
                               {"notice", admission->notice},
                               {"next", "../../?lti=" + PercentEncoded(course_id)}}));
        return true;
      });
}

absl::StatusOr<lti::Admission> LtiPages::Launch(const Exchange& exchange,
                                                const std::string& course_id, Form form) try {
  storage::Database database = backend_->database.With([&exchange] {
    return exchange.is_abandoned() ? absl::CancelledError("the browser has left")
                                   : absl::OkStatus();
  });
  database.set_course_id(course_id);
  ABSL_RETURN_IF_ERROR(database.CheckCancellation());
  const auto platforms = backend_->tokens->platforms();
  const std::optional<lti::Login> login = lti::ReadLogin(*platforms, form["state"]);
  if (!login || login->platform->course_id != course_id) {
    return absl::UnauthenticatedError("the launch's login is unknown or has expired");
  }
  if (form["id_token"].empty())
    return absl::UnauthenticatedError("the platform has not signed you in");
  ABSL_ASSIGN_OR_RETURN(const lti::Launch launch, reader_.Read(*login, form["id_token"]));
  return lti::Admit(database, *login, launch);
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace cogd
