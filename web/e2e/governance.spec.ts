import { expect, expectAccessible, link, row, test } from "./fixtures.ts";

test("a tag leads to who can read it, and to a table's grants and impact", async ({ page }) => {
  await page.goto("/access");
  await page.getByLabel("Tag").fill("pii");
  await page.getByLabel("Only who reads it unmasked").check();
  await expect(row(page, "from main")).toContainText("SELECT");
  await expect(page.getByText("This answer is partial")).toBeVisible();
  await expectAccessible(page);

  await link(page, "main.sales.customers.name").first().click();
  await link(page.getByRole("main"), "Access").click();
  await expect(row(page, "MODIFY")).toContainText("owner");

  await page.goto("/catalog?table=main.sales.products&tab=impact");
  await expect(row(page, "Refund letters")).toContainText("ann@example.com");
  await expectAccessible(page);
});

test("a schema lists its functions, and each has a page", async ({ page }) => {
  await page.goto("/catalog?secret=dbx&catalog=main&schema=sales");
  await link(page, "Functions").click();
  await link(page, "redact").click();
  await expect(page.getByRole("region", { name: "Definition" })).toContainText("***");
  await expectAccessible(page);
  await link(page, "History").click();
  await expect(page.getByRole("list", { name: "Changes" })).toContainText("created");
});
