target_link_libraries(weir_formats PUBLIC ZLIB::ZLIB)
