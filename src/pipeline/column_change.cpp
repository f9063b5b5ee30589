#include "pipeline/column_change.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

/// Whether `name` is a word of `sql` outside its string literals. A keyword or a function of that
/// name counts too.
bool mentions(const std::string& sql, const std::string& name) {
  const auto is_in_word = [](char c) {
    return is_ascii_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0;
  };
  const std::string text = unicode_lower(sql);
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == 0 && (text.compare(i, 2, "--") == 0 || text.compare(i, 2, "/*") == 0)) {
      i = std::min(text.find(text[i] == '-' ? "\n" : "*/", i + 2), text.size());
      continue;
    }
    const size_t end = i + name.size();
    if (quote != '\'' && text.compare(i, name.size(), name) == 0 &&
        (i == 0 || !is_in_word(text[i - 1])) && (end == text.size() || !is_in_word(text[end])))
      return true;
    if (quote == 0 ? text[i] == '\'' || text[i] == '"' : text[i] == quote)
      quote = quote == 0 ? text[i] : '\0';
  }
  return false;
}

/// Otherwise the column has the same name in the files as in the table.
bool is_named_by_transformation(const Definition& definition, const std::string& from,
                                const std::string& to) {
  const Transformation& steps = definition.transformation;
  return steps.reshapes() && (!steps.command.empty() || mentions(steps.sql, to) ||
                              !find_column(definition.source.fields, from));
}

void rename_in(Columns& columns, const std::string& from, const std::string& to) {
  if (const auto old = find_column(columns, from); old && !find_column(columns, to))
    columns[*old].name = to;
}

void rename_in_source(Definition& definition, const std::string& from, const std::string& to) {
  SourceSettings& source = definition.source;
  rename_in(source.fields, from, to);
  // The definition may have been given the new name ahead of the table.
  std::erase_if(source.fields, [&](const Column& field) { return field.name == from; });
  for (std::vector<std::string>* names : {&source.inferred, &source.untyped}) {
    std::ranges::replace(*names, from, to);
  }
  for (QualityRule& rule : definition.quality_rules) std::ranges::replace(rule.columns, from, to);
  for (auto& [former, current] : source.former_names) {
    if (current == from) current = to;
  }
  source.former_names.erase(to);
  source.former_names[from] = to;
}

void rename(Definition& definition, const std::string& from, const std::string& to) {
  if (!is_named_by_transformation(definition, from, to)) rename_in_source(definition, from, to);
  rename_in(definition.source.transformed, from, to);
  rename_in(definition.destination_fields, from, to);
  std::ranges::replace(definition.writing.keys, from, to);
  if (definition.writing.sequence == from) definition.writing.sequence = to;
  for (PartitionBy& partition : definition.writing.partition_by) {
    if (partition.column == from) partition.column = to;
  }
}

void retype(Definition& definition, const Column& column, bool declares) {
  const auto retype_in = [&](Columns& columns) {
    if (const auto at = find_column(columns, column.name)) columns[*at].type = column.type;
  };
  SourceSettings& source = definition.source;
  retype_in(definition.destination_fields);
  retype_in(source.transformed);
  if (definition.transformation.reshapes()) return;
  retype_in(source.fields);
  if (!declares) return;
  // A struct that was declared would stop growing.
  if (!column.type.is_nested()) std::erase(source.inferred, column.name);
  std::erase(source.untyped, column.name);
}

}  // namespace

Definition with_change(Definition definition, const ColumnChange& change) {
  const Columns before = definition.written_fields();
  for (const Column& column : change.types) retype(definition, column, change.declares_types);
  if (!change.old_name.empty()) rename(definition, change.old_name, change.new_name);
  if (definition.written_fields() != before) ++definition.source.schema_version;
  return definition;
}

Result<std::vector<std::string>> check_rename(const Definition& definition, const std::string& from,
                                              const std::string& to) {
  if (const std::string& condition = definition.writing.delete_when;
      mentions(condition, from) && !mentions(condition, to)) {
    return fail(
        ErrorKind::invalid, fmt("deleteWhen names the column {}", from),
        fmt("Apply the definition with {} there, then rename the column before the next load.",
            to));
  }
  const Transformation& steps = definition.transformation;
  if (!steps.command.empty()) {
    return std::vector{
        fmt("transformation.command names the table's columns. Have it print {} in "
            "place of {} before the next load.",
            to, from)};
  }
  const bool is_named_by_sql = is_named_by_transformation(definition, from, to);
  if (!steps.sql.empty() && !mentions(steps.sql, to) &&
      (is_named_by_sql || mentions(steps.sql, from))) {
    return fail(ErrorKind::invalid,
                fmt("transformation.sql would go on giving the column {}", from),
                fmt("Apply the definition with SQL that calls it {}, then rename the column before "
                    "the next load.",
                    to));
  }
  for (const QualityRule& rule : definition.quality_rules) {
    if (is_named_by_sql || !mentions(rule.check, from) || mentions(rule.check, to)) continue;
    return fail(ErrorKind::invalid, fmt("the quality rule {} names the column {}", rule.name, from),
                fmt("Apply the definition with {} in that rule, then rename the column before the "
                    "next load.",
                    to));
  }
  return {};
}

Status check_partition_change(const Definition& definition, const Column& column,
                              const ColumnType& type) {
  if (!std::ranges::contains(definition.writing.partition_by, column.name, &PartitionBy::column))
    return {};
  const ColumnType& old = column.type;
  // A folder's name has the same digits whether they are a number or text.
  const bool keeps_folders =
      !definition.target->traits().has_schema && old.is_integer() && type.kind == TypeKind::string;
  if (old == type || keeps_folders || (old.is_text() && type.kind == TypeKind::string) ||
      (holds_all_of(type, old) && old.scale == type.scale) ||
      (old.kind == TypeKind::real && type.kind == TypeKind::double_precision))
    return {};
  return fail(ErrorKind::unsupported,
              fmt("column {} cannot change from {} to {}, because the table is partitioned by it",
                  column.name, to_string(old), to_string(type)),
              fmt("Not even `weir table retype` can change that. Export the rows with `weir query "
                  "--format csv`, and load them into a new pipeline with --type {}.",
                  shell_word(fmt("{}={}", column.name, to_string(type)))));
}

bool is_stored_alike(const ColumnType& a, const ColumnType& b) {
  const auto is_narrow = [](const ColumnType& type) {
    return type.is_integer() && type.kind != TypeKind::bigint;
  };
  if (!a.is_nested() || a.kind != b.kind)
    return a == b || (a.is_text() && b.is_text()) || (is_narrow(a) && is_narrow(b));
  return std::ranges::equal(a.members, b.members, [](const Column& left, const Column& right) {
    return left.name == right.name && is_stored_alike(left.type, right.type);
  });
}

}  // namespace weir::pipeline
