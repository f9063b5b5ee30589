// The xlsx and ods readers. An input is a sheet, its styles and its shared strings, with NUL
// between them, or else the content of an ods file.

#include <archive.h>
#include <archive_entry.h>

#include <array>

#include "base/text.h"
#include "loading.h"

namespace {

std::string zipped(const std::vector<std::string>& names, const std::vector<std::string>& parts) {
  std::string zip(size_t{1} << 16, '\0');
  size_t size = 0;
  archive* const writer = archive_write_new();
  archive_write_set_format_zip(writer);
  archive_write_zip_set_compression_store(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, zip.data(), zip.size(), &size);
  for (size_t i = 0; i < std::min(names.size(), parts.size()); ++i) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, names[i].c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(parts[i]));
    archive_write_header(writer, entry);
    archive_write_data(writer, parts[i].data(), parts[i].size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return zip.substr(0, size);
}

}  // namespace

void weir::fuzz::run(std::string_view bytes) {
  if (bytes.starts_with("<o")) {
    load(zipped({"mimetype", "content.xml"},
                {"application/vnd.oasis.opendocument.spreadsheet", std::string(bytes)}),
         {});
    return;
  }
  std::vector<std::string> parts = {
      R"(<w><sheet name="s" id="1"/></w>)",
      R"(<r><Relationship Id="1" Target="1"/><Relationship Type="/styles" Target="2"/>)"
      R"(<Relationship Type="/sharedStrings" Target="3"/></r>)"};
  parts.append_range(split(bytes, '\0'));
  load(zipped({"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/1", "xl/2", "xl/3"}, parts),
       {.header = bytes.size() % 7 != 0});
}
