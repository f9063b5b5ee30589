#pragma once

#include "model/catalog_objects.h"
#include "search/document.h"

namespace weir::mirror {

search::Document search_document(const CatalogObject& table);

}  // namespace weir::mirror
