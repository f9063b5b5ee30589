#include "destinations/objectstore/ownership.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"

namespace weir::destinations {

std::string marker_property(const iceberg::TableMetadata& table, const std::string& marker,
                            const std::string& key) {
  return table.property(marker + "." + key,
                        table.property("weir." + key, table.property("datris." + key)));
}

TextMap owner_properties(const pipeline::Context& context, const std::string& pipeline,
                         const iceberg::TableMetadata* table) {
  std::vector<std::string> markers = {context.settings.marker};
  for (const auto& [key, value] : table != nullptr ? table->properties : TextMap()) {
    if (key.ends_with(".installId")) markers.push_back(key.substr(0, key.rfind('.')));
  }
  TextMap properties;
  for (const std::string& marker : markers) {
    properties[marker + ".pipeline"] = pipeline;
    properties[marker + ".installId"] = context.install_id;
  }
  return properties;
}

Status check_owner(const pipeline::Context& context, const std::string& pipeline,
                   const iceberg::TableMetadata& table) {
  const std::string install = marker_property(table, context.settings.marker, "installId");
  const std::string owner = marker_property(table, context.settings.marker, "pipeline");
  if (install == context.install_id && unicode_lower(owner) == unicode_lower(pipeline)) return {};
  const std::string whose =
      install.empty() ? "was not created by Weir"
                      : fmt("belongs to the pipeline {}{}", in_quotes(owner),
                            install == context.install_id ? "" : " of another install of Weir");
  return fail(ErrorKind::denied, fmt("the table at {} {}", table.location, whose),
              fmt("Give this pipeline another prefixKey or name, or take the table over with `weir "
                  "pipeline adopt {}`.",
                  shell_word(pipeline)));
}

}  // namespace weir::destinations
