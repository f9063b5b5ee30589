find_package(aws-cpp-sdk-core REQUIRED)
find_package(azure-identity-cpp REQUIRED)
find_package(OpenSSL REQUIRED)
target_link_libraries(weir_net PRIVATE aws-cpp-sdk-core Azure::azure-identity OpenSSL::Crypto)
