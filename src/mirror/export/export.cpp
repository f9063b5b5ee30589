#include "mirror/export/export.h"

#include <map>
#include <utility>

#include "base/clock.h"
#include "base/json.h"
#include "mirror/export/datahub.h"
#include "mirror/export/dataset_event.h"
#include "mirror/export/openmetadata.h"
#include "mirror/governance/grant_search.h"
#include "mirror/store/records.h"

namespace weir::mirror {
namespace {

struct GrantLine {
  std::string principal, privilege, object;
  ObjectKind object_kind = ObjectKind::table;
  bool partial = false;  // The mirror may lack other grants in this catalog.
  WEIR_RECORD("", principal, privilege, object, one_of(object_kind, object_kind_choices),
              unless_empty(partial));
};

Status write_line(const Output& out, const Json& json) { return out(to_text(json) + "\n"); }

Result<std::vector<CatalogEdge>> edges_into(const Mirror& mirror, const CatalogObject& object,
                                            bool of_columns) {
  if (object.kind != ObjectKind::table) return {};
  return of_columns ? mirror.column_edges(object.name.qualified(), Direction::upstream)
                    : mirror.table_edges(object.name.qualified(), Direction::upstream);
}

}  // namespace

Status export_objects(const Mirror& mirror, ObjectKind kind, const Output& out) {
  std::map<std::string, TextMap> tags;
  for (const ObjectKind above : {ObjectKind::catalog, ObjectKind::schema}) {
    if (above >= kind) continue;
    WEIR_TRY(mirror.each_object(above, [&](const MirroredObject& each) -> Status {
      tags[full_name(each.object.name)] = each.object.tags;
      return {};
    }));
  }
  return mirror.each_object(kind, [&](const MirroredObject& each) {
    const TableName& name = each.object.name;
    Json json = kind == ObjectKind::table ? json_of(table_record(each.object))
                                          : json_of(object_record(each.object));
    put_unless_empty(json, "catalogTags", tags[name.catalog]);
    put_unless_empty(json, "schemaTags", tags[name.catalog + "." + name.schema]);
    if (!each.visible) json["visible"] = false;
    return write_line(out, json);
  });
}

Status export_grants(const Mirror& mirror, const Output& out) {
  const std::set<std::string> partial = WEIR_TRY(catalogs_with_partial_grants(mirror));
  const auto write = [&](const MirroredObject& each) -> Status {
    const CatalogObject& object = each.object;
    if (!each.visible || !object.grants) return {};
    for (const auto& [principal, privileges] : *object.grants) {
      for (const std::string& privilege : privileges) {
        WEIR_TRY(write_line(
            out, json_of(GrantLine{principal, privilege, full_name(object.name), object.kind,
                                   partial.contains(object.name.catalog)})));
      }
    }
    return {};
  };
  for (size_t kind = 0; kind < object_kind_names.size(); ++kind)
    WEIR_TRY(mirror.each_object(static_cast<ObjectKind>(kind), write));
  return {};
}

Status export_openlineage(const Mirror& mirror, ObjectKind kind, const std::string& host,
                          const Output& out) {
  const int64_t time_ms = WEIR_TRY(mirror.required_status()).attempted_ms.value_or(now_ms());
  return mirror.each_object(kind, [&](const MirroredObject& each) -> Status {
    const auto edges = WEIR_TRY(edges_into(mirror, each.object, true));
    return write_line(out, dataset_event("unitycatalog://" + host, each.object, edges, time_ms));
  });
}

Status export_openmetadata(const Mirror& mirror, const std::string& service, const Output& out) {
  WEIR_TRY(write_line(out, openmetadata::service_request(service)));
  for (const ObjectKind kind : {ObjectKind::catalog, ObjectKind::schema, ObjectKind::table}) {
    WEIR_TRY(mirror.each_object(kind, [&](const MirroredObject& each) {
      return write_line(out, kind == ObjectKind::table
                                 ? openmetadata::table_request(service, each.object)
                                 : openmetadata::folder_request(service, each.object));
    }));
  }
  return {};
}

Status export_datahub(const Mirror& mirror, const std::vector<ObjectKind>& kinds,
                      const Output& out) {
  const char* separator = "\n";
  const auto write = [&](const MirroredObject& each) -> Status {
    std::vector<CatalogEdge> edges = WEIR_TRY(edges_into(mirror, each.object, false));
    edges.append_range(WEIR_TRY(edges_into(mirror, each.object, true)));
    for (const Json& proposal : datahub::proposals(each.object, edges))
      WEIR_TRY(out(std::exchange(separator, ",\n") + to_text(proposal)));
    return {};
  };
  WEIR_TRY(out("["));
  for (const ObjectKind kind : kinds) WEIR_TRY(mirror.each_object(kind, write));
  return out("\n]\n");
}

}  // namespace weir::mirror
