#include "search/text/vocabulary.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/text.h"
#include "search/text/words.h"

namespace weir::search {
namespace {

// How much a match on another word counts, against one on the word itself.
constexpr double glossary_quality = 0.95;
constexpr double abbreviation_quality = 0.85;
constexpr double synonym_quality = 0.5;

constexpr std::string_view abbreviations =
    "account=acct=acc,address=addr,adjustment=adj,administrator=admin,amount=amt,application=app,"
    "attribute=attr,average=avg,balance=bal,business=biz,calendar=cal,category=cat=ctgy,"
    "channel=chnl,charge=chg,code=cd,company=co=cmpy,configuration=config=cfg,count=cnt,"
    "country=ctry=cntry,credit=cr,currency=ccy=curr,customer=cust=cstmr,database=db,date=dt,"
    "debit=dr,delivery=dlvy,department=dept,description=desc=descr,destination=dest=dst,"
    "detail=dtl,dimension=dim,discount=disc,division=div,document=doc,effective=eff,employee=emp,"
    "environment=env,error=err,event=evt,fact=fct,finance=fin,flag=flg,frequency=freq,group=grp,"
    "header=hdr,history=hist,hour=hr,identifier=id,image=img,indicator=ind,information=info,"
    "inventory=inv,invoice=inv,item=itm,language=lang,latitude=lat,length=len,level=lvl,line=ln,"
    "location=loc,longitude=lon=lng,manager=mgr,management=mgmt,manufacturer=mfr,market=mkt,"
    "marketing=mktg,material=matl,member=mbr,message=msg,month=mth=mo,name=nm,number=num=nbr,"
    "opportunity=opp=oppty,order=ord,organization=organisation=org,package=pkg,payment=pmt=pymt,"
    "percent=percentage=pct,phone=telephone=tel,policy=plcy,previous=prev,price=prc,"
    "product=prod=prd,project=proj,promotion=promo,purchase=purch,quantity=qty,quarter=qtr,"
    "received=rcvd,reference=ref,region=rgn,report=rpt,request=req,response=resp,revenue=rev,"
    "sales=sls,schedule=sched,segment=seg,sequence=seq,service=svc,shipment=shpmt,source=src,"
    "staging=stg,standard=std,statement=stmt,status=sts,subscription=sub,summary=smry,"
    "supplier=supp,system=sys,target=tgt,temporary=tmp,timestamp=ts,total=tot=ttl,"
    "transaction=txn=trx=trans,transfer=xfer,type=typ,user=usr,value=val,vendor=vndr,version=ver,"
    "volume=vol,warehouse=whse=wh,week=wk,weight=wt,year=yr,"
    "date of birth=birth date=dob,purchase order=po,general ledger=gl,unit of measure=uom,"
    "accounts payable=ap,accounts receivable=ar,year to date=ytd,month to date=mtd,"
    "stock keeping unit=sku,social security number=ssn,cost of goods sold=cogs";

// Both compilers have #embed, which C++ itself gains in 2026.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wc23-extensions"
#pragma GCC diagnostic ignored "-Wc++26-extensions"
// NOLINTNEXTLINE(*-avoid-c-arrays): only an array takes its size from #embed.
constexpr char synonym_file[] = {
#embed "synonyms.txt"
};
#pragma GCC diagnostic pop

/// By binary search. The file's lines are sorted, with its comments first.
std::vector<std::string> listed_synonyms(std::string_view word) {
  const std::string start = fmt("{} ", word);
  for (std::string_view lines(synonym_file, sizeof synonym_file); !lines.empty();) {
    const size_t begin = lines.substr(0, lines.size() / 2).rfind('\n') + 1;
    const std::string_view line = lines.substr(begin, lines.find('\n', begin) - begin);
    if (line.starts_with(start)) return split(line.substr(start.size()), ' ');
    lines = line < start ? lines.substr(begin + line.size() + 1) : lines.substr(0, begin);
  }
  return {};
}

std::vector<std::string> synonyms_of(const std::string& word) {
  if (word.ends_with("ies")) {
    if (auto found = listed_synonyms(word.substr(0, word.size() - 3) + "y"); !found.empty())
      return found;
  }
  auto found = listed_synonyms(singular(word));
  return found.empty() ? listed_synonyms(word) : found;
}

using Phrase = std::vector<Term>;
using PhraseGroups = std::vector<std::vector<Phrase>>;

PhraseGroups phrases_of(const Glossary& glossary) {
  PhraseGroups groups;
  for (const std::vector<std::string>& texts : glossary) {
    std::vector<Phrase>& group = groups.emplace_back();
    for (const std::string& text : texts) group.push_back(Query::parse(text).terms);
    std::erase_if(group, [](const Phrase& phrase) { return phrase.empty(); });
  }
  return groups;
}

const PhraseGroups& abbreviation_groups() {
  static const PhraseGroups groups = [] {
    Glossary glossary;
    for (const std::string& group : split(abbreviations, ','))
      glossary.push_back(split(group, '='));
    return phrases_of(glossary);
  }();
  return groups;
}

void add_alias(Term& term, const std::string& word, double quality) {
  std::string stem = stem_of(word);
  if (stem != term.stem && !std::ranges::contains(term.aliases, stem, &Alias::stem))
    term.aliases.push_back({word, std::move(stem), quality});
}

/// One word stands in for each word of `asked`. The words of a longer phrase become terms of their
/// own, so that a name with only one of them matches only in part.
void add_other_name(std::span<Term> asked, const Phrase& other, double quality, Phrase& implied) {
  if (other.size() == 1) {
    for (Term& term : asked) add_alias(term, other.front().word, quality);
    return;
  }
  for (const Term& term : other) {
    implied.emplace_back(term).weight =
        quality * static_cast<double>(asked.size()) / static_cast<double>(other.size());
  }
}

void add_other_names(Phrase& terms, const PhraseGroups& groups, double quality, Phrase& implied) {
  for (const std::vector<Phrase>& group : groups) {
    for (const Phrase& phrase : group) {
      const std::span<Term> asked(std::ranges::search(terms, phrase, {}, &Term::stem, &Term::stem));
      for (const Phrase& other : group) {
        if (!asked.empty() && &other != &phrase) add_other_name(asked, other, quality, implied);
      }
    }
  }
}

}  // namespace

Query expanded(Query query, const Glossary& glossary) {
  constexpr size_t most_implied = 12;
  Phrase implied;
  add_other_names(query.terms, phrases_of(glossary), glossary_quality, implied);
  add_other_names(query.terms, abbreviation_groups(), abbreviation_quality, implied);
  for (Term& term : query.terms) {
    if (term.weight < 1) continue;
    for (const std::string& word : synonyms_of(term.word)) add_alias(term, word, synonym_quality);
  }
  implied.resize(std::min(implied.size(), most_implied));
  for (Term& term : implied) {
    if (!std::ranges::contains(query.terms, term.stem, &Term::stem))
      query.terms.push_back(std::move(term));
  }
  return query;
}

}  // namespace weir::search
