#include "sql/lineage/trace.h"

#include "base/text.h"
#include "testing/matchers.h"

namespace weir::sql {
namespace {

Result<QueryLineage> trace(const std::string& query) {
  const ColumnType number{TypeKind::bigint};
  return trace_select(query, "source", {{"a", number}, {"b", number}, {"c", number}, {"s"}},
                      Cancellation::never());
}

/// "x=a" is a copy, "x(a b)" an expression, and "x?" unresolved.
void expect_origins(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [query, expected] : cases) {
    std::vector<std::string> shown;
    const QueryLineage found = must(within(query, trace(query)));
    for (const auto& [name, inputs, is_copy, unresolved] : found.columns) {
      const std::string from = join(inputs, " ");
      const std::string known = is_copy ? "=" + from : fmt("({})", from);
      shown.push_back(name + (unresolved.empty() ? known : "?"));
    }
    EXPECT_EQ(join(shown, ", "), expected) << query;
  }
}

TEST(SqlLineage, FollowsRenamesAndExpressions) {
  expect_origins({
      {"select A, b as x, c + a as y, 1 as z from source", "a=a, x=b, y(a c), z()"},
      {"select a + 1, #2 from source where c > 0", "(a + 1)(a), b=b"},
      {"select case when a > 0 then s end x, b::text y from source", "x(a s), y(b)"},
      {"select a + b as x, x * c as y from source", "x(a b), y(a b c)"},
      {"select b as a, a as b from source", "a=b, b=a"},
      {"select s, sum(a) filter (b > 0) x, count(*) n from source group by all",
       "s=s, x(a b), n()"},
      {"select lag(a) over w x from source window w as (partition by s order by c)", "x(a c s)"},
      {"select s.upper() x, t.s.lower() y, current_date z from source t", "x(s), y(s), z()"},
      {"select to_json(t) x from source t", "x(a b c s)"},
      {"select a, a from source", "a=a, a_1=a"},
  });
}

TEST(SqlLineage, TellsALambdaFromTheJsonArrow) {
  expect_origins({
      {"select list_transform([b], a -> a + c) x, s -> 'k' y from source", "x(b c), y(s)"},
      {"select [a + 1 for a in [b] if a > 0] x from source", "x(b)"},
      {"select list_reduce([c], lambda a, b: a + b) x from source", "x(c)"},
  });
}

TEST(SqlLineage, ExpandsStars) {
  expect_origins({
      {"from source", "a=a, b=b, c=c, s=s"},
      {"select * exclude (A) replace (b * c as b) rename (s as t) from source", "b(b c), c=c, t=s"},
      {"select t.* exclude (t.c, s) from source t(x, y)", "x=a, y=b"},
  });
}

TEST(SqlLineage, FollowsCtesAndSubqueries) {
  expect_origins({
      {"with t(x) as (select a + b, c from source), u as (select x y, c from t) from u",
       "y(a b), c=c"},
      {"with source as (select b as a from source) select a from source", "a=b"},
      {"select x from (select y as x from (select s as y from source))", "x=s"},
      {"select (select max(b) from source i where i.c = o.a) x from source o", "x(a b c)"},
      {"select exists (from source i where i.c = 1) x, a in (select b from source) y from source",
       "x(c), y(a b)"},
      {"select q.x, e, v from source, lateral (select a + 1 x) q, unnest([b]) u(e), "
       "(values (1)) w(v)",
       "x(a), e(b), v()"},
      {"with recursive r(x, y, z) as (select a, b, c from source union select y, z, z from r) "
       "from r",
       "x(a b c), y(b c), z=c"},
      {"select unnest(string_split(s, ',')) as x, a from source", "x(s), a=a"},
  });
}

TEST(SqlLineage, FollowsJoinsAndSetOperations) {
  const std::string sides = "with l as (select a k, s from source), r as (select b k from source) ";
  expect_origins({
      {sides + "select *, r.k x from l join r using (k)", "k=a, s=s, x=b"},
      {sides + "select k from l right join r using (k)", "k=b"},
      {sides + "from l natural full join r", "k(a b), s=s"},
      {sides + "from l semi join r using (k)", "k=a, s=s"},
      {sides + "from l join r on l.k = r.k", "k=a, s=s, k_1=b"},
      {"select a, c from source union select b, c from source union select a, c from source",
       "a(a b), c=c"},
      {"select a, b from source union by name select c as b, s from source", "a=a, b(b c), s=s"},
      {"select a from source except select b from source", "a=a"},
  });
}

TEST(SqlLineage, WhatCannotBeFollowedIsUnresolvedAndItsNeighboursAreNot) {
  expect_origins({
      {"select s, columns('[ab]'), c as x from source", "s=s, a?, b?, x=c"},
      {"select max(columns('[ab]')), min(s) x from source", "a?, b?, x(s)"},
      {"select * like 'a%', s from source", "a?, s=s"},
      {"select s, a + 1 x from (select s, columns('a') from source)", "s=s, x?"},
      {"select y from (select columns('[ab]'), c from source) t(x, y)", "y?"},
      {"select unnest({'x': a, 'y': b}), s from source", "x?, y?, s=s"},
      {"from (select a, s from source) pivot (sum(a) for s in ('x'))", "x?"},
  });
}

TEST(SqlLineage, FindsTheColumnsThatDecideTheRows) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"select a from source", ""},
      {"select a from source where b > 0 and s in (select s from source where c = 1)",
       "filter:b filter:c filter:s"},
      {"select a + b x from source where x > 0", "filter:a filter:b"},
      {"select sum(a) from source group by s having max(b) > 0", "filter:b group:s"},
      {"select b + c, sum(a) from source group by 1", "group:b group:c"},
      {"select x from (select upper(s), sum(a) + 1 x from source group by all)", "group:s"},
      {"select a from source qualify rank() over (partition by s order by c) = 1",
       "filter:c filter:s"},
      {"select l.a from source l join source r on l.b = r.c", "join:b join:c"},
      {"select a from source semi join (select c as b from source) using (b)", "join:b join:c"},
      {"with t as (from source where b > 0), u as (from source where c > 0) select a from t",
       "filter:b"},
      {"select distinct on (s) b as a from source order by a, c", "group:s sort:b sort:c"},
      {"select distinct a, b from source order by all", "group:a group:b sort:a sort:b"},
      {"select a from source except select b from source", "filter:a filter:b"},
      {"select (select max(a) from source where b > 0) from source", ""},
      {"select a from source where columns('[bc]') > 0 and s = ''", "filter:s ?"},
  };
  for (const auto& [query, expected] : cases) {
    const QueryLineage found = must(within(query, trace(query)));
    std::vector<std::string> shown;
    shown.reserve(found.conditions.size());
    for (const auto& [column, role] : found.conditions) shown.push_back(fmt("{}:{}", role, column));
    if (!found.unresolved_conditions.empty()) shown.emplace_back("?");
    EXPECT_EQ(join(shown, " "), expected) << query;
  }
}

TEST(SqlLineage, AQueryThatDuckDbRefusesIsAnError) {
  EXPECT_TRUE(fails_with(trace("select nope from source"), ErrorKind::invalid, "nope"));
  EXPECT_TRUE(fails_with(trace("drop view source"), ErrorKind::invalid, "not a SELECT"));
}

}  // namespace
}  // namespace weir::sql
