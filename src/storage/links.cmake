find_package(aws-cpp-sdk-core REQUIRED)
find_package(aws-cpp-sdk-s3 REQUIRED)
find_package(azure-identity-cpp REQUIRED)
find_package(azure-storage-blobs-cpp REQUIRED)
find_package(Crc32c REQUIRED)
target_link_libraries(weir_storage PRIVATE
  aws-cpp-sdk-s3 aws-cpp-sdk-core Azure::azure-storage-blobs Azure::azure-identity Crc32c::crc32c)
