#include "storage/admin/dump_script.h"

#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <pqxx/pqxx>

#include "storage/postgres/failures.h"
#include "storage/postgres/link.h"
#include "storage/postgres/session_settings.h"

namespace cogd::storage {
namespace {

class Lines {
 public:
  explicit Lines(FILE* file) : file_(file) {}
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;
  ~Lines() { std::free(buffer_); }

  // With its line end. It is valid until the next call.
  std::optional<std::string_view> Next() {
    const ssize_t size = getline(&buffer_, &capacity_, file_);
    if (size < 0) return std::nullopt;
    return std::string_view(buffer_, size);
  }

 private:
  FILE* file_;
  char* buffer_ = nullptr;
  size_t capacity_ = 0;
};

// libpqxx cannot pass on the rows of a COPY as they are, so this file uses libpq.
void Expect(const Link& link, PGresult* taken) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(taken, PQclear);
  if (PQresultStatus(taken) != PGRES_FATAL_ERROR) return;
  const char* sqlstate = PQresultErrorField(taken, PG_DIAG_SQLSTATE);
  throw pqxx::sql_error(PQerrorMessage(link.get()), "", sqlstate != nullptr ? sqlstate : "");
}

void Execute(const Link& link, const std::string& sql) {
  Expect(link, PQexec(link.get(), sql.c_str()));
}

void CopyRows(const Link& link, Lines& lines) {
  while (const std::optional<std::string_view> row = lines.Next()) {
    if (*row == "\\.\n") break;
    // The cause of a failure comes with the result.
    if (PQputCopyData(link.get(), row->data(), static_cast<int>(row->size())) != 1) break;
  }
  PQputCopyEnd(link.get(), nullptr);
  Expect(link, PQgetResult(link.get()));
}

bool IsLeftOut(std::string_view line) {
  // The last two are commands of psql.
  return line.starts_with("SET transaction_timeout ") || line.starts_with("\\restrict ") ||
         line.starts_with("\\unrestrict ");
}

}  // namespace

absl::Status RunDumpScript(const std::string& url, FILE* script,
                           absl::FunctionRef<absl::Status()> confirm) try {
  const Link link = OpenLink(url);
  Execute(link, "BEGIN; " + SettingsSql(SettingScope::kTransaction));
  Lines lines(script);
  std::string statements;
  while (const std::optional<std::string_view> line = lines.Next()) {
    if (!IsLeftOut(*line)) statements += *line;
    if (line->starts_with("COPY ") && line->ends_with(" FROM stdin;\n")) {
      Execute(link, std::exchange(statements, {}));
      CopyRows(link, lines);
    }
  }
  ABSL_RETURN_IF_ERROR(confirm());
  Execute(link, statements);
  // Behind a pooler, the script's settings would otherwise reach the session's next user.
  Execute(link, "RESET ALL; " + SettingsSql(SettingScope::kTransaction) + "; COMMIT");
  return absl::OkStatus();
} catch (const std::exception& error) {
  return DescribeFailure(error, /*is_connection_lost=*/false);
}

}  // namespace cogd::storage
