#include "mirror/store/feed.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/json.h"
#include "base/wording.h"

namespace weir::mirror {
namespace {

constexpr std::array<std::string_view, 5> kind_names = {"created", "updated", "renamed", "deleted",
                                                        "hidden"};

/// The feed holds the positions after `expired`, up to `last`.
struct FeedEnds {
  std::string incarnation;
  int64_t expired = 0;
  int64_t last = 0;

  std::string cursor(int64_t position) const {
    return fmt("{}-{}", incarnation, zero_padded(position, 10));
  }
};

Result<FeedEnds> feed_ends(const Mirror& mirror) {
  const auto row = WEIR_TRY(mirror.database().query_first(
      "SELECT incarnation, expired_change, last_change FROM mirrors WHERE mirror = $1",
      {mirror.secret()}));
  return row ? FeedEnds{row->text(0), row->integer(1), row->integer(2)} : FeedEnds{};
}

Result<int64_t> position_of(const std::string& cursor, const FeedEnds& ends) {
  const auto position = parse_integer(split(cursor, '-').back());
  if (position && *position <= ends.last && cursor == ends.cursor(*position)) return *position;
  return fail(ErrorKind::invalid, fmt("{} is not a cursor of this mirror", in_quotes(cursor)),
              "Use a cursor from an earlier reply, or none to read from the start. A mirror that "
              "was made again, or restored from a backup, has new cursors.");
}

Result<Change> to_change(const state::Row& row, const FeedEnds& ends) {
  const auto kind = std::ranges::find(kind_names, row.text(2)) - kind_names.begin();
  Change change{ends.cursor(row.integer(0)),
                row.integer(1),
                static_cast<ChangeKind>(kind),
                row.text(3),
                row.text(4),
                row.text(5)};
  for (const Json& each : WEIR_TRY(parse_json(row.text(6)))) {
    change.diff.push_back({each.value("path", ""), to_text(each.value("before", Json())),
                           to_text(each.value("after", Json())), each.value("breaking", false)});
  }
  return change;
}

/// Up to one more than the limit, of the positions after `low` and up to `high`.
Result<std::vector<state::Row>> select_changes(const Mirror& mirror, const FeedQuery& query,
                                               int64_t low, int64_t high) {
  state::Parameters parameters = {mirror.secret(), low, high, query.limit + 1};
  std::string conditions = query.table ? "mirror || '' = $1" : "mirror = $1";
  if (const auto& name = query.table) {
    conditions += R"sql( AND table_row IN (SELECT id FROM mirror_tables
      WHERE mirror = $1 AND catalog_name = $5 AND schema_name = $6 AND name = $7))sql";
    parameters.insert(parameters.end(), {name->catalog, name->schema, name->table});
  }
  if (query.breaking_only) conditions += " AND breaking = 1";
  return mirror.database().query(fmt(R"sql(
    SELECT position, recorded_at, kind, table_name, previous_name, table_id, diff
    FROM mirror_changes WHERE {} AND position > $2 AND position <= $3
    ORDER BY position {} LIMIT $4)sql",
                                     conditions, query.newest_first ? "DESC" : "ASC"),
                                 parameters);
}

}  // namespace

std::string_view to_string(ChangeKind kind) { return kind_names.at(static_cast<size_t>(kind)); }

bool Change::is_breaking() const {
  return kind == ChangeKind::deleted || kind == ChangeKind::renamed ||
         std::ranges::any_of(diff, &Difference::breaking);
}

Result<FeedPage> read_feed(const Mirror& mirror, const FeedQuery& query) {
  const FeedEnds ends = WEIR_TRY(feed_ends(mirror));
  const bool has_cursor = !query.cursor.empty();
  const int64_t from = has_cursor ? WEIR_TRY(position_of(query.cursor, ends)) : 0;
  const int64_t low = query.newest_first ? 0 : from;
  const int64_t high = query.newest_first && has_cursor ? from - 1 : ends.last;
  auto rows = WEIR_TRY(select_changes(mirror, query, low, high));

  // Looked at afterwards, since a sync may have expired entries meanwhile.
  if (has_cursor && !query.newest_first && from < WEIR_TRY(feed_ends(mirror)).expired) {
    return fail(ErrorKind::invalid, "the cursor has expired: changes after it are no longer kept",
                fmt("Start again from an export, then read on from the cursor {}. The mirror's "
                    "setting keepChangesDays keeps them for longer.",
                    ends.cursor(ends.last)));
  }
  FeedPage page{.has_more = std::cmp_greater(rows.size(), query.limit)};
  if (page.has_more) rows.pop_back();
  for (const state::Row& row : rows) page.changes.push_back(WEIR_TRY(to_change(row, ends)));
  page.next_cursor = page.has_more && !rows.empty() ? page.changes.back().cursor
                                                    : ends.cursor(query.newest_first ? 0 : high);
  return page;
}

Result<std::vector<Change>> recent_changes(const Mirror& mirror, const TableName& table,
                                           int64_t limit) {
  return WEIR_TRY(read_feed(mirror, {.newest_first = true, .table = table, .limit = limit}))
      .changes;
}

Json to_json(const std::vector<Difference>& diff) {
  return json_array(diff, [](const Difference& each) {
    Json json = {{"path", each.path},
                 {"before", parse_json(each.before).value_or(Json())},
                 {"after", parse_json(each.after).value_or(Json())}};
    if (each.breaking) json["breaking"] = true;
    return json;
  });
}

Json to_json(const Change& change) {
  Json json = {{"cursor", change.cursor},
               {"time", iso_instant(change.time_ms)},
               {"kind", to_string(change.kind)},
               {"table", change.table}};
  put_unless_empty(json, "previousName", change.previous_name);
  json["tableId"] = change.table_id;
  json["breaking"] = change.is_breaking();
  json["diff"] = to_json(change.diff);
  return json;
}

}  // namespace weir::mirror
