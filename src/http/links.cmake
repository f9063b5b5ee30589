find_package(httplib REQUIRED)
target_link_libraries(weir_http PUBLIC httplib::httplib anl)
set_property(SOURCE http/server.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
