# A repository's issues and pull requests, as they are created and updated.
#
#   weir secret set github token=@-      # paste a personal access token
#   weir tap apply examples/github-issues.yaml
#   weir tap run github_issues
#
# Each version of an issue is a row. To keep only the latest, have the pipeline merge on id.
name: github_issues
targetPipeline: github_issues
secretName: github
params: {owner: octocat, repo: Hello-World}
api:
  url: https://api.github.com/repos/{owner}/{repo}/issues
  headers:
    Accept: application/vnd.github+json
    X-GitHub-Api-Version: "2022-11-28"
  # Newest first: an issue that is updated during the run then pushes no other past a page's edge.
  query: {state: all, sort: updated, direction: desc}
  paging: {kind: link, size: 100, sizeParam: per_page}
  cursor: {field: updated_at, param: since, lookBack: 5m}
  # Counts such as reactions change without updated_at, and make no new version.
  key: id
