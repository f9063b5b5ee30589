find_package(aws-cpp-sdk-core REQUIRED)
find_package(aws-cpp-sdk-s3 REQUIRED)
target_link_libraries(weir_storage PRIVATE aws-cpp-sdk-s3 aws-cpp-sdk-core)
