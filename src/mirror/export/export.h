#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "mirror/store/mirror.h"

// Each runs in flat memory, and all but `export_datahub` write one JSON document a line.
namespace weir::mirror {

using Output = std::function<Status(std::string_view)>;

Status export_objects(const Mirror& mirror, ObjectKind kind, const Output& out);

/// Each privilege as it was granted, so without inheritance, ownership or groups' members.
Status export_grants(const Mirror& mirror, const Output& out);

/// `host` is the workspace's, with its port if it has one. Requires a kind that a schema holds.
Status export_openlineage(const Mirror& mirror, ObjectKind kind, const std::string& host,
                          const Output& out);

/// The service, then the catalogs, the schemas and the tables: an order in which to send them.
Status export_openmetadata(const Mirror& mirror, const std::string& service, const Output& out);

/// One JSON array of metadata change proposals, for the objects of `kinds` in that order.
Status export_datahub(const Mirror& mirror, const std::vector<ObjectKind>& kinds,
                      const Output& out);

}  // namespace weir::mirror
