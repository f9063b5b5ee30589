#include "databricks/files.h"

#include "base/text.h"

namespace weir::databricks {
namespace {

std::string url_of(std::string_view kind, const std::string& path) {
  return fmt("/api/2.0/fs/{}{}", kind, percent_encode(path, "-._~/"));
}

Status unless_gone(Status status) {
  return !status && status.error().kind == ErrorKind::not_found ? Status() : std::move(status);
}

Status remove(const Workspace& workspace, const std::string& url) {
  return unless_gone(workspace.call("DELETE", url).transform([](const JsonReader&) {}));
}

}  // namespace

std::string volume_path(const TableName& volume) {
  return fmt("/Volumes/{}/{}/{}", volume.catalog, volume.schema, volume.table);
}

Status upload_file(const Workspace& workspace, const std::string& path, std::string bytes) {
  const net::Response response =
      WEIR_TRY(workspace.send({.method = "PUT",
                               .url = url_of("files", path) + "?overwrite=true",
                               .headers = {{"Content-Type", "application/octet-stream"}},
                               .body = std::move(bytes)}));
  WEIR_TRY(within("cannot upload " + path, workspace.body_of(response)));
  return {};
}

Status remove_folder(const Workspace& workspace, const std::string& path) {
  std::vector<std::string> files;
  WEIR_TRY(unless_gone(
      workspace.list(url_of("directories", path), {}, "contents", [&](const JsonReader& entry) {
        files.push_back(fmt("{}/{}", path, entry["name"].text()));
        return true;
      })));
  for (const std::string& file : files) WEIR_TRY(remove(workspace, url_of("files", file)));
  return remove(workspace, url_of("directories", path));
}

}  // namespace weir::databricks
