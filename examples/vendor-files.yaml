# The files that a vendor drops into a bucket, such as in/eu/orders_2026-01-30.csv.
#
#   weir secret set vendor accessKey=… secretKey=@-
#   weir tap apply examples/vendor-files.yaml
#   weir tap run vendor
name: vendor
targetPipeline: vendor_orders
secretName: vendor
cronExpression: "*/10 * * * *"
files:
  location: s3://acme/in/
  pattern: "{region}/orders_{day}.csv"   # Each row gets region, day and _weir_file.
  onChangedFile: replace
