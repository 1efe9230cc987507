#include "storage/cluster/outage.h"

#include <exception>

#include <absl/log/log.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "storage/cluster/distribution.h"
#include "storage/postgres/link.h"
#include "storage/postgres/session_settings.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {

absl::Status Outage::Check(std::string_view course_id) const {
  const auto found = node_of.find(course_id);
  if (found == node_of.end()) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("database: course \"", course_id, "\" is on the node ",
                                             found->second, ", which does not answer"));
}

std::shared_ptr<const Outage> FindOutage(const std::string& url) try {
  auto link = pqxx::connection::seize_raw_connection(OpenLink(url).release());
  link.set_notice_handler([](pqxx::zview) {});
  Writing transaction(link);
  transaction.exec(SettingsSql(SettingScope::kTransaction));
  if (!IsDistributed(transaction)) return nullptr;

  auto outage = std::make_shared<Outage>();
  std::map<int, std::string> by_group;
  for (const auto& [group, name] : transaction.query<int, std::string>(R"sql(
           SELECT groupid, nodename || ':' || nodeport FROM pg_dist_node
           WHERE CASE WHEN isactive AND noderole = 'primary' AND groupid <> 0
                      THEN NOT citus_check_connection_to_node(nodename, nodeport) END)sql")) {
    outage->nodes.insert(by_group[group] = name);
  }
  if (by_group.empty()) return nullptr;
  LOG_EVERY_N_SEC(WARNING, 30) << "these nodes of the database do not answer: "
                               << absl::StrJoin(outage->nodes, ", ");

  for (const auto& [key, id, group] : transaction.query<int64_t, std::string, int>(R"sql(
           SELECT course_key, course_id, groupid FROM (TABLE course_keys OFFSET 0) keys
           JOIN pg_dist_placement
           ON shardid = get_shard_id_for_distribution_column('courses', course_key))sql")) {
    if (by_group.contains(group)) {
      outage->node_of[id] = by_group[group];
    } else {
      outage->reachable_keys.push_back(key);
    }
  }
  return outage;
} catch (const std::exception&) {
  return nullptr;  // The calls themselves then report what is wrong.
}

}  // namespace cogd::storage
