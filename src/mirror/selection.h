#pragma once

#include <memory>
#include <string>

#include "mirror/settings.h"
#include "model/catalog_objects.h"

namespace weir::mirror {

/// Fails with `invalid` for text that is no regular expression.
Status check_pattern(const std::string& pattern);

/// What a mirror's settings want mirrored. As in OpenMetadata, a pattern ignores case and is
/// anchored at the start only. Safe to share between threads.
class Selection {
 public:
  explicit Selection(const MirrorSettings& settings);

  bool has_catalog(const std::string& catalog) const;
  /// These two also ask about the levels above.
  bool has_schema(const std::string& catalog, const std::string& schema) const;
  bool has_table(const TableName& name) const;
  bool has_kind(ObjectKind kind) const;
  /// The table patterns apply only to tables.
  bool has_object(ObjectKind kind, const TableName& name, std::string_view type) const;

  /// Whether it is left out for being Databricks' own, with no include pattern that is its name.
  bool is_internal(const TableName& name) const;

  /// Differs where another selection might choose other objects.
  std::string fingerprint() const;

 private:
  struct Filters;
  MirrorSettings settings_;
  std::shared_ptr<const Filters> filters_;
};

}  // namespace weir::mirror
