#include "discovery/find/table_search.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "base/wording.h"
#include "discovery/find/live_search.h"
#include "mirror/store/lineage.h"

namespace weir::discovery {
namespace {

using Answer = SecretSearch::Answer;

/// One secret's part in a search.
struct SecretWork {
  SecretSearch report;
  std::optional<WorkspaceSecret> secret;  // Unset where it could not be read.
  search::Results results;
};

Result<std::vector<SecretWork>> secrets_to_search(const pipeline::Context& context,
                                                  const Clearance& clearance) {
  std::vector<SecretWork> all;
  for (const std::string& name : WEIR_TRY(searchable_secrets(context))) {
    if (!clearance.secret(name)) continue;
    auto secret = WorkspaceSecret::read(context, name);
    if (!secret) {
      all.push_back({{.secret = name, .reason = secret.error().describe()}});
    } else if (*secret) {
      all.push_back({{name}, std::move(*secret)});
    }
  }
  return all;
}

/// Returns whether the warehouse answered. Otherwise the report says why not.
bool try_live(const pipeline::Context& context, const search::Request& request, SecretWork& work) {
  auto live = search_live(context, work.secret.value(), request);
  if (!live) {
    work.report.reason = live.error().describe();
    return false;
  }
  work.report.answer = Answer::live;
  work.results = *std::move(live);
  return true;
}

Status search_secret(const pipeline::Context& context, const FindRequest& asked,
                     search::Request request, SecretWork& work) {
  SecretSearch& report = work.report;
  const mirror::Mirror mirror(context.database, report.secret);
  const auto status = WEIR_TRY(mirror.status());
  const bool is_foreign = status && !status->is_of(work.secret.value().access);
  const std::optional<int64_t> synced_ms =
      status && !is_foreign ? status->succeeded_ms : std::nullopt;
  const bool is_stale = is_too_old(synced_ms, context.settings);
  if (asked.sources == Sources::all && (is_stale || asked.live) && try_live(context, request, work))
    return {};
  if (is_foreign || (!synced_ms && WEIR_TRY(mirror.count_tables()) == 0)) {
    if (report.reason.empty()) {
      report.reason = fmt("it has no mirror to search. Run `weir sync {}`, or add --unity-catalog.",
                          shell_word(report.secret));
    }
    if (is_foreign)
      report.reason += " Its mirror was made with other credentials, and needs a sync.";
    return {};
  }
  request.reads = [&](const std::vector<std::string>& tables) {
    return read_counts(mirror, tables);
  };
  work.results = WEIR_TRY(search::search_index(context.database, report.secret, request));
  report.answer = Answer::mirror;
  report.synced_ms = synced_ms;
  report.is_stale = is_stale;
  return {};
}

/// Counts the matches of one workspace, whose secrets may see the same tables.
class WorkspaceMatches {
 public:
  void count(const search::Results& results) {
    ++secrets_;
    most_ = std::max(most_, results.total);
    saw_all_ = saw_all_ && results.total == std::ssize(results.hits);
  }
  bool is_new(const search::Document& document) { return seen_.insert(document.key()).second; }

  int64_t total() const { return std::max<int64_t>(most_, std::ssize(seen_)); }
  bool total_is_exact() const { return secrets_ == 1 || saw_all_; }

 private:
  std::set<std::string> seen_;
  int secrets_ = 0;
  int64_t most_ = 0;
  bool saw_all_ = true;
};

std::vector<const pipeline::Definition*> owners_of(const Ownership& ownership,
                                                   const search::Document& document) {
  if (document.kind != ObjectKind::table) return {};
  return ownership.owners(document.name, document.tags);
}

FoundTables merged(std::vector<SecretWork> all, const Ownership& ownership,
                   const FindRequest& request) {
  FoundTables found;
  std::map<std::pair<std::string, std::string>, WorkspaceMatches> workspaces;
  for (SecretWork& work : all) {
    found.secrets.push_back(work.report);
    if (work.report.answer == Answer::skipped) continue;
    found.total_is_exact = found.total_is_exact && work.results.total_is_exact;
    WorkspaceMatches& matches =
        workspaces[{work.secret->access.base_url, work.secret->access.workspace_id}];
    matches.count(work.results);
    for (search::Hit& hit : work.results.hits) {
      if (!matches.is_new(hit.document)) continue;
      const auto owners = owners_of(ownership, hit.document);
      found.hits.push_back({std::move(hit), work.report.secret});
      if (!owners.empty()) found.hits.back().owner = *owners.front();
    }
  }
  for (const auto& [address, matches] : workspaces) {
    found.total += matches.total();
    found.total_is_exact = found.total_is_exact && matches.total_is_exact();
  }
  std::ranges::stable_sort(found.hits, std::greater(),
                           [](const TableHit& table) { return precedence(table.hit); });
  found.hits.resize(std::min(found.hits.size(), request.limit));
  if (request.is_best_first) return found;
  std::ranges::stable_partition(found.hits,
                                [](const TableHit& table) { return table.owner.has_value(); });
  return found;
}

}  // namespace

Result<FoundTables> search_tables(const pipeline::Context& context, const Clearance& clearance,
                                  const Ownership& ownership,
                                  const std::vector<PipelineHit>& pipelines,
                                  const FindRequest& request, search::Request wanted) {
  const auto is_a_hit = [&](const pipeline::Definition* owner) {
    return std::ranges::any_of(
        pipelines, [&](const PipelineHit& hit) { return hit.definition.name == owner->name; });
  };
  const auto standing = [&](const search::Document& table) {
    const auto owners = owners_of(ownership, table);
    if (owners.empty()) return search::Standing::ordinary;
    return std::ranges::any_of(owners, is_a_hit) ? search::Standing::excluded
                                                 : search::Standing::favoured;
  };
  if (!request.is_best_first && !ownership.pipelines().empty()) {
    wanted.standing = standing;
    wanted.notable_names = ownership.tables();
    wanted.notable_tag_keys = ownership.tag_keys();
  }

  constexpr size_t most_at_once = 64;  // They wait for warehouses, not for cores.
  std::vector<SecretWork> all = WEIR_TRY(secrets_to_search(context, clearance));
  WEIR_TRY(parallel_for(
      all.size(),
      [&](size_t i) {
        return all[i].secret ? search_secret(context, request, wanted, all[i]) : Status();
      },
      most_at_once));
  return merged(std::move(all), ownership, request);
}

}  // namespace weir::discovery
