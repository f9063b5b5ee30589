// The sniffer, and the CSV and JSON readers behind it.

#include "loading.h"

void weir::fuzz::run(std::string_view bytes) {
  // Parquet, Arrow and ORC files are parsed by their libraries.
  if (bytes.starts_with("PAR1") || bytes.starts_with("ARROW") || bytes.starts_with("ORC") ||
      bytes.starts_with("\xFF\xFF"))
    return;
  formats::ReadOptions options{.header = bytes.size() % 7 != 0};
  if (bytes.size() % 2 == 0) options.on_bad_row = formats::OnBadRow::reject;
  if (bytes.contains("\"rows\"")) options.records = "rows";
  load(bytes, options);
}
