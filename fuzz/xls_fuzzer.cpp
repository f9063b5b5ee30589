// The xls reader, and the compound file around it.

#include "formats/sheets/compound_file.h"
#include "loading.h"

void weir::fuzz::run(std::string_view bytes) {
  if (bytes.starts_with(formats::compound_file_magic))
    load(bytes, {.header = bytes.size() % 7 != 0});
}
