#include "mirror/selection.h"

#include <re2/re2.h>

#include <algorithm>
#include <list>

#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "databricks/catalog.h"

namespace weir::mirror {
namespace {

RE2::Options pattern_options() {
  RE2::Options options;
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  return options;
}

/// Whether an include pattern is just this name, which is a way of asking for it.
bool is_spelled_out(const FilterPattern& filter, std::string_view name) {
  return std::ranges::any_of(filter.includes, [&](std::string_view pattern) {
    if (pattern.starts_with('^')) pattern.remove_prefix(1);
    return equal_ignoring_case(without_trailing(pattern, '$'), name);
  });
}

}  // namespace

Status check_pattern(const std::string& pattern) {
  const RE2 compiled(pattern, pattern_options());
  if (compiled.ok()) return {};
  return fail(ErrorKind::invalid,
              fmt("{} is not a regular expression: {}", in_quotes(pattern), compiled.error()),
              "Write any text as .* and not as *. For a look-ahead, use excludes.");
}

class NameFilter {
 public:
  explicit NameFilter(const FilterPattern& patterns) {
    for (const std::string& text : patterns.includes)
      includes_.emplace_back(text, pattern_options());
    for (const std::string& text : patterns.excludes)
      excludes_.emplace_back(text, pattern_options());
  }

  bool admits(const std::string& name) const {
    const auto matches = [&](const RE2& pattern) {
      return pattern.Match(name, 0, name.size(), RE2::ANCHOR_START, nullptr, 0);
    };
    return (includes_.empty() || std::ranges::any_of(includes_, matches)) &&
           std::ranges::none_of(excludes_, matches);
  }

 private:
  std::list<RE2> includes_;
  std::list<RE2> excludes_;
};

struct Selection::Filters {
  NameFilter catalogs;
  NameFilter schemas;
  NameFilter tables;
};

Selection::Selection(const MirrorSettings& settings)
    : settings_(settings),
      filters_(std::make_shared<Filters>(NameFilter(settings.catalog_filter),
                                         NameFilter(settings.schema_filter),
                                         NameFilter(settings.table_filter))) {
  settings_.include_system_catalog |= is_spelled_out(settings.catalog_filter, "system");
  settings_.include_information_schema |=
      is_spelled_out(settings.schema_filter, "information_schema");
}

bool Selection::has_catalog(const std::string& catalog) const {
  return (settings_.include_system_catalog || catalog != "system") && !is_internal({catalog}) &&
         filters_->catalogs.admits(catalog);
}

bool Selection::has_schema(const std::string& catalog, const std::string& schema) const {
  return has_catalog(catalog) &&
         (settings_.include_information_schema || schema != "information_schema") &&
         filters_->schemas.admits(settings_.filter_on_full_names ? catalog + "." + schema : schema);
}

bool Selection::has_table(const TableName& name) const {
  return has_schema(name.catalog, name.schema) && !is_internal(name) &&
         filters_->tables.admits(settings_.filter_on_full_names ? name.qualified() : name.table);
}

bool Selection::is_internal(const TableName& name) const {
  static const RE2 catalogs(databricks::own_catalog_pattern);
  static const RE2 tables(databricks::own_table_pattern);
  return (RE2::PartialMatch(name.catalog, catalogs) &&
          !is_spelled_out(settings_.catalog_filter, name.catalog)) ||
         (RE2::PartialMatch(name.table, tables) &&
          !is_spelled_out(settings_.table_filter,
                          settings_.filter_on_full_names ? name.qualified() : name.table));
}

bool Selection::has_kind(ObjectKind kind) const {
  if (kind == ObjectKind::volume) return settings_.include_volumes;
  if (kind == ObjectKind::function) return settings_.include_functions;
  return kind != ObjectKind::model || settings_.include_models;
}

bool Selection::has_object(ObjectKind kind, const TableName& name, std::string_view type) const {
  if (kind == ObjectKind::catalog) return has_catalog(name.catalog);
  if (kind != ObjectKind::table) return has_kind(kind) && has_schema(name.catalog, name.schema);
  return (type.ends_with("VIEW") ? settings_.include_views : settings_.include_tables) &&
         has_table(name);
}

std::string Selection::fingerprint() const {
  std::string text = fmt("{}{}{}{}{}", settings_.include_tables, settings_.include_views,
                         settings_.include_system_catalog, settings_.include_information_schema,
                         settings_.filter_on_full_names);
  for (const auto* filter :
       {&settings_.catalog_filter, &settings_.schema_filter, &settings_.table_filter}) {
    text += fmt("\f{}\v{}", join(filter->includes, "\n"), join(filter->excludes, "\n"));
  }
  for (const ObjectKind kind : {ObjectKind::volume, ObjectKind::function, ObjectKind::model}) {
    if (!has_kind(kind)) text += to_string(kind);
  }
  return sha256(text + databricks::own_catalog_pattern + databricks::own_table_pattern);
}

}  // namespace weir::mirror
