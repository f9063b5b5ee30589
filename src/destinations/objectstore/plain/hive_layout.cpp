#include "destinations/objectstore/plain/hive_layout.h"

#include <arrow/array/array_base.h>
#include <arrow/util/uri.h>

#include "base/text.h"
#include "base/wording.h"
#include "formats/typing/convert.h"
#include "iceberg/table/arrow_bridge.h"

namespace weir::destinations {
namespace {

constexpr std::string_view null_folder = "__HIVE_DEFAULT_PARTITION__";

/// Letters of any script stay as they are, which keeps folders readable.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char& c : text)
    result += (c & 0x80) != 0 ? std::string(1, c) : percent_encode({&c, 1}, "-._ ,()@");
  return result;
}

}  // namespace

Result<std::string> hive_folder(const iceberg::BoundSpec& spec,
                                const iceberg::Partition& partition) {
  std::string path;
  for (size_t i = 0; i < partition.size(); ++i) {
    std::string value = iceberg::to_human(partition[i], spec.value_types[i]);
    if (spec.value_types[i].id == iceberg::TypeId::timestamp ||
        spec.value_types[i].id == iceberg::TypeId::timestamptz)
      value = replace_all(value, "T", " ");
    const std::string folder =
        fmt("{}={}", escaped(spec.spec.fields[i].name),
            iceberg::is_null(partition[i]) ? std::string(null_folder) : escaped(value));
    if (folder.size() > 255 || value == null_folder) {
      return fail(
          ErrorKind::bad_data,
          fmt("the value {} of column {} cannot be a folder's name", in_quotes(value),
              spec.spec.fields[i].name),
          "Partition by another column, or use fileFormat iceberg, which has no such limit.");
    }
    path += folder + "/";
  }
  return path;
}

std::vector<std::string> hive_columns(const std::string& path) {
  std::vector<std::string> names;
  for (const std::string& folder : split(path, '/')) {
    if (const size_t equals = folder.find('='); equals != std::string::npos)
      names.push_back(arrow::util::UriUnescape(folder.substr(0, equals)));
  }
  return names;
}

std::string with_column_renamed(const std::string& folder, const std::string& from,
                                const std::string& to) {
  return replace_all("/" + folder, fmt("/{}=", escaped(from)), fmt("/{}=", escaped(to))).substr(1);
}

Result<std::map<int32_t, iceberg::Literal>> hive_values(const iceberg::Schema& schema,
                                                        const std::string& path) {
  std::map<int32_t, iceberg::Literal> values;
  for (const std::string& folder : split(path, '/')) {
    const size_t equals = folder.find('=');
    const iceberg::Field* field =
        equals == std::string::npos
            ? nullptr
            : schema.find(arrow::util::UriUnescape(folder.substr(0, equals)));
    if (field == nullptr || folder.substr(equals + 1) == null_folder) continue;
    const std::string text = arrow::util::UriUnescape(folder.substr(equals + 1));
    const formats::Cell cell{text.data(), static_cast<uint32_t>(text.size()), true};
    const auto [array, bad_cells] = WEIR_TRY(formats::convert(
        {&cell, 1}, {{field->name, iceberg::to_column_type(field->type).value_or(ColumnType{})}},
        {}, /*finds_all_bad_cells=*/false));
    if (!bad_cells.empty())
      return fail(ErrorKind::invalid, fmt("the value in the folder {} {}", in_quotes(folder),
                                          bad_cells.front().error.message));
    values[field->id] = iceberg::value_at(*array, 0);
  }
  return values;
}

}  // namespace weir::destinations
