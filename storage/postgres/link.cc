#include "storage/postgres/link.h"

#include <cstdlib>
#include <string_view>
#include <vector>

#include <absl/strings/numbers.h>
#include <pqxx/pqxx>

namespace cogd::storage {
namespace {

// Of two values for one name, libpq takes the later.
struct Parameters {
  explicit Parameters(const std::string& url) {
    if (std::getenv("PGCONNECT_TIMEOUT") == nullptr) Add("connect_timeout", "5");
    Add("fallback_application_name", "cogd");
    // These find a connection whose server has vanished, as after a failover.
    Add("keepalives_idle", "10");
    Add("keepalives_interval", "5");
    Add("tcp_user_timeout", "60000");
    Add("dbname", url.c_str());
    Add("client_encoding", "UTF8");
    Add(nullptr, nullptr);
  }

  void Add(const char* name, const char* value) {
    names.push_back(name);
    values.push_back(value);
  }

  std::vector<const char*> names;
  std::vector<const char*> values;
};

}  // namespace

Link OpenLink(const std::string& url) {
  // libpq would take a malformed URL for the name of a database.
  if (const LinkOptions parsed(PQconninfoParse(url.c_str(), nullptr), PQconninfoFree); !parsed) {
    throw pqxx::broken_connection(
        "the URL is neither a libpq URI, such as postgresql://USER@HOST/DATABASE, nor a connection "
        "string, or it has a parameter that libpq does not know");
  }
  const Parameters parameters(url);
  Link link(PQconnectdbParams(parameters.names.data(), parameters.values.data(),
                              /*expand_dbname=*/1),
            PQfinish);
  if (PQstatus(link.get()) != CONNECTION_OK) {
    throw pqxx::broken_connection(PQerrorMessage(link.get()));
  }
  return link;
}

std::optional<std::chrono::seconds> ConnectTimeoutOf(const Link& link) {
  const LinkOptions options(PQconninfo(link.get()), PQconninfoFree);
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    int seconds = 0;
    if (std::string_view(option->keyword) == "connect_timeout" && option->val &&
        absl::SimpleAtoi(option->val, &seconds) && seconds > 0) {
      return std::chrono::seconds(seconds);
    }
  }
  return std::nullopt;
}

bool IsAnswering(const std::string& url) {
  const Parameters parameters(url);
  return PQpingParams(parameters.names.data(), parameters.values.data(), /*expand_dbname=*/1) !=
         PQPING_NO_RESPONSE;
}

}  // namespace cogd::storage
