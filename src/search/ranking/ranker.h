#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "search/ranking/matcher.h"
#include "search/search.h"

namespace weir::search {

/// How much more a term counts in a table's name than in a column's.
constexpr double name_weight = 1.5;

/// Orders candidates, wherever they came from. A score has three parts: the table's own matches,
/// how much of the question its schema answers, and the best table that a foreign key joins it to.
class Ranker {
 public:
  struct Candidate {
    Document document;
    Standing standing = Standing::ordinary;
    Exactness exactness = Exactness::none;
    std::vector<double> terms;  // What each adds to `own`.
    double own = 0;
    double closeness = 0;  // In meaning. It is a part of `own`.
    int64_t reads = 0;

    bool matches() const { return own > 0 || exactness != Exactness::none; }
  };

  struct Ranked {
    const Candidate* candidate = nullptr;
    double score = 0;
    const Candidate* joined_to = nullptr;  // The strong match that brought in one that is none.
  };

  /// Both must outlive it.
  Ranker(const Matcher& matcher, const Request& request) : matcher_(matcher), request_(request) {}

  /// Ignores a document whose key it has.
  void add(Document document);
  /// These two ignore a key that it lacks.
  void set_closeness(const std::string& key, double closeness);
  void set_reads(const std::string& key, int64_t reads);
  const Candidate* find(const TableName& name) const;
  size_t count(const std::function<bool(const Candidate&)>& holds) const;

  /// The matches whose joined tables are hits too.
  std::vector<const Candidate*> strongest() const;

  /// All hits, by `precedence` and then by name.
  std::vector<Ranked> ranked() const;

  /// Its joins are those to other candidates.
  Hit explain(const Ranked& ranked) const;

 private:
  const Matcher& matcher_;
  const Request& request_;
  std::deque<Candidate> candidates_;
  std::map<std::string, Candidate*> by_name_;
  std::map<std::string, std::set<std::string>> children_;  // Names, by their parent's.
};

}  // namespace weir::search
