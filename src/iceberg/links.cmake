find_package(roaring REQUIRED)
target_link_libraries(weir_iceberg PRIVATE roaring::roaring)
