#include "mirror/governance/privileges.h"

#include "base/text.h"
#include "testing/matchers.h"

namespace weir::mirror {
namespace {

using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class Privileges : public ::testing::Test {
 protected:
  /// Each holder of the privilege on the table, with how they hold it and what they lack.
  std::vector<std::string> holders(const std::string& privilege, const std::string& who = "") {
    const std::vector<const CatalogObject*> chain = {&catalog_, &schema_, &table_};
    std::vector<std::string> lines;
    for (const EffectiveGrant& each : effective_grants(chain, Membership(directory_), who)) {
      if (each.privilege != privilege) continue;
      lines.push_back(each.principal + (each.via.empty() ? "" : " via " + each.via) +
                      (each.inherited_from.empty() ? "" : " from " + each.inherited_from) +
                      (each.missing.empty() ? "" : " lacks " + join(each.missing, ", ")));
    }
    return lines;
  }

  CatalogObject catalog_{.name = {"c"}, .kind = ObjectKind::catalog};
  CatalogObject schema_{.name = {"c", "s"}, .kind = ObjectKind::schema};
  CatalogObject table_{.name = {"c", "s", "t"}};
  Directory directory_;
};

TEST_F(Privileges, AreInheritedAndReachTheMembersOfNestedGroups) {
  directory_.members = {{"staff", {"analysts"}}, {"analysts", {"ann@x", "staff"}}};
  catalog_.grants = {{{"staff", {"ALL PRIVILEGES"}}}};
  EXPECT_THAT(holders("SELECT"), UnorderedElementsAre("staff from c", "analysts via staff from c",
                                                      "ann@x via staff from c"));
  EXPECT_THAT(holders("SELECT", "Ann@X"), UnorderedElementsAre("Ann@X via staff from c"));
  EXPECT_THAT(holders("MANAGE"), IsEmpty());
  EXPECT_THAT(holders("READ VOLUME"), IsEmpty());
}

TEST_F(Privileges, NeedBothUsePrivilegesWhichMayComeFromDifferentGroups) {
  directory_.members = {{"a", {"ann@x", "bob@x"}}, {"b", {"ann@x"}}};
  catalog_.grants = {{{everyone, {"USE CATALOG"}}}};
  schema_.grants = {{{"b", {"USE SCHEMA"}}}};
  table_.grants = {{{"a", {"SELECT"}}}};
  EXPECT_THAT(holders("SELECT"), UnorderedElementsAre("a lacks USE SCHEMA on c.s", "ann@x via a",
                                                      "bob@x via a lacks USE SCHEMA on c.s"));
}

TEST_F(Privileges, OfEveryoneAreListedForThoseWhoCanUseThem) {
  catalog_.grants = {
      {{"ann@x", {"USE CATALOG"}}, {everyone, {"USE SCHEMA"}}, {"bob@x", {"BROWSE"}}}};
  table_.grants = {{{everyone, {"SELECT"}}}};
  EXPECT_THAT(holders("SELECT"), UnorderedElementsAre("account users lacks USE CATALOG on c",
                                                      "ann@x via account users"));
  catalog_.grants->at(everyone).insert("USE CATALOG");
  EXPECT_THAT(holders("SELECT"), UnorderedElementsAre("account users"));
}

TEST_F(Privileges, OwningAFolderManagesWhatIsInItButDoesNotReadIt) {
  catalog_.owner = "ann@x";
  schema_.owner = table_.owner = "bob@x";
  EXPECT_THAT(holders("SELECT"), UnorderedElementsAre("bob@x lacks USE CATALOG on c"));
  EXPECT_THAT(holders("MANAGE", "ann@x"), UnorderedElementsAre("ann@x from c"));
}

TEST_F(Privileges, AreAllShownOnlyToTheCatalogsOwnerOrAMetastoreAdmin) {
  directory_ = {.viewer = "me@x", .viewer_groups = {"stewards"}, .metastore_owner = "admins"};
  catalog_.owner = "ann@x";
  catalog_.grants.emplace();
  EXPECT_FALSE(Membership(directory_).sees_all_grants(catalog_));
  directory_.members = {{"admins", {"stewards"}}};
  EXPECT_TRUE(Membership(directory_).sees_all_grants(catalog_));
  directory_.members.clear();
  catalog_.owner = "stewards";
  EXPECT_TRUE(Membership(directory_).sees_all_grants(catalog_));
  catalog_.grants.reset();
  EXPECT_FALSE(Membership(directory_).sees_all_grants(catalog_));
}

}  // namespace
}  // namespace weir::mirror
