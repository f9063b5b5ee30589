# Every movement of a Stripe account's balance.
#
#   weir secret set stripe token=@-      # paste a restricted key that may read the balance
#   weir tap apply examples/stripe-balance.yaml
#   weir tap run stripe_balance
name: stripe_balance
targetPipeline: stripe_balance
secretName: stripe
api:
  url: https://api.stripe.com/v1/balance_transactions
  records: data
  # The next page starts after the id of this page's last record.
  paging: {kind: token, next: data.-1.id, param: starting_after, more: has_more, size: 100}
  cursor: {field: created, param: "created[gte]", lookBack: 10m}
  # A transaction that goes from pending to available is still the same row.
  key: id
  requestsPerSecond: 20
