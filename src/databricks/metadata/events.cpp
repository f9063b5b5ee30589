#include "databricks/metadata/events.h"

#include <algorithm>

#include "base/clock.h"
#include "base/unicode.h"
#include "databricks/errors.h"
#include "databricks/metadata/cells.h"

namespace weir::databricks::metadata {
namespace {

using EventQuery = std::function<Sql(const EventScope&, Days)>;

/// A day more at each end, in case `event_date` is not the day in UTC.
Days days_of(const EventScope& scope) {
  constexpr int64_t day_ms = micros_per_day / 1000;
  return {floor_divide(scope.since_ms, day_ms) - 1, floor_divide(scope.now_ms, day_ms) + 1};
}

Status read_events(const Warehouse& warehouse, const EventScope& scope, Days days,
                   const EventQuery& query, const std::function<Status(const ResultRow&)>& use) {
  if (scope.catalogs.empty()) return {};
  Status whole = warehouse.read(query(scope, days), use);
  if (whole || whole.error().kind != ErrorKind::too_large) return whole;
  if (days.first < days.last) {
    const int64_t middle = days.first + (days.last - days.first) / 2;
    WEIR_TRY(read_events(warehouse, scope, {days.first, middle}, query, use));
    return read_events(warehouse, scope, {middle + 1, days.last}, query, use);
  }
  if (scope.catalogs.size() == 1) return whole;
  const auto middle = scope.catalogs.begin() + std::ssize(scope.catalogs) / 2;
  EventScope half = scope;
  half.catalogs.assign(scope.catalogs.begin(), middle);
  WEIR_TRY(read_events(warehouse, half, days, query, use));
  half.catalogs.assign(middle, scope.catalogs.end());
  return read_events(warehouse, half, days, query, use);
}

}  // namespace

Result<SqlSession> read_session(const Warehouse& warehouse) {
  SqlSession session;
  WEIR_TRY(warehouse.read(queries::session(), [&](const ResultRow& row) -> Status {
    session = {integer_at(row, 0), text_at(row, 1)};
    return {};
  }));
  if (session.now_ms > 0) return session;
  return fail(ErrorKind::unavailable, "the warehouse did not tell its time", "Try again.");
}

Result<Drops> read_drops(const Warehouse& warehouse, const EventScope& scope) {
  static const std::map<std::string, ObjectKind> kinds = {
      {"deleteCatalog", ObjectKind::catalog},   {"deleteSchema", ObjectKind::schema},
      {"deleteTable", ObjectKind::table},       {"deleteVolume", ObjectKind::volume},
      {"deleteFunction", ObjectKind::function}, {"deleteRegisteredModel", ObjectKind::model}};
  Drops drops;
  const auto add = [&](const ResultRow& row) -> Status {
    if (const auto kind = kinds.find(text_at(row, 0)); kind != kinds.end()) {
      int64_t& latest = drops[{kind->second, text_at(row, 1)}];
      latest = std::max(latest, integer_at(row, 2));
    }
    return {};
  };
  WEIR_TRY(read_events(warehouse, scope, days_of(scope), queries::drops, add));
  return drops;
}

Status read_lineage(const Warehouse& warehouse, const EventScope& scope, bool of_columns,
                    const std::function<Status(CatalogReads)>& use) {
  const auto read = [&](bool with_consumers) {
    const auto query = [&](const EventScope& part, Days days) {
      return queries::lineage(part, days, of_columns, with_consumers);
    };
    return read_events(warehouse, scope, days_of(scope), query, [&](const ResultRow& row) {
      return use({{unicode_lower(text_at(row, 0)), text_at(row, 1), unicode_lower(text_at(row, 2)),
                   text_at(row, 3), integer_at(row, 6)},
                  {text_at(row, 4), text_at(row, 5)},
                  text_at(row, 7),
                  integer_at(row, 8)});
    });
  };
  Status whole = read(true);
  const bool lacks_column =
      !whole && whole.error().kind == ErrorKind::invalid && is_not_offered(whole.error());
  return lacks_column ? read(false) : whole;
}

std::string access_grants(const std::vector<std::string>& tables, const std::string& principal) {
  const std::string to = fmt("TO {};", Sql::identifier(principal).text());
  std::string text = fmt(
      "GRANT USE CATALOG ON CATALOG system {} GRANT USE SCHEMA ON SCHEMA system.access {}", to, to);
  for (const std::string& table : tables)
    text += fmt(" GRANT SELECT ON TABLE system.access.{} {}", table, to);
  return text;
}

}  // namespace weir::databricks::metadata
