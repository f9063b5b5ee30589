target_link_libraries(weir_taps PUBLIC re2::re2)
