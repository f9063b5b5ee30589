// Avro files as the input of a load.

#include "formats/avro/encoding.h"
#include "loading.h"

void weir::fuzz::run(std::string_view bytes) {
  if (bytes.starts_with(formats::avro::magic)) load(bytes, {});
}
