# Loads into a Databricks table, annotates it and publishes its lineage.
name: web_orders
catalog: sales
provenance:
  stamp: true
destination:
  database:
    useDatabricks: true
    credentialsSecret: dbx
    dbName: main
    schema: demo
    table: web_orders
    keyFields: [order_id]
unityCatalog:
  enabled: true
