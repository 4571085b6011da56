// The README's picture, from a real box: `make ui-picture`. A script plays the agent.
import { mainTest, shows } from "./harness.mjs";
import { card, lineNumber, press } from "./reviewing.mjs";

const before = {
	"shop/cart.py": `from dataclasses import dataclass, field

from .tax import rate_for


@dataclass
class Cart:
    country: str
    lines: list = field(default_factory=list)

    def total(self) -> float:
        """The price of all lines, with tax."""
        net = sum(line.price * line.count for line in self.lines)
        return round(net * (1 + rate_for(self.country)), 2)
`,
	"shop/tax.py": `RATES = {"DE": 0.19, "FR": 0.20}


def rate_for(country: str) -> float:
    return RATES.get(country, 0)
`,
	"tests/test_cart.py": "from shop.cart import Cart\n",
};

const agent = String.raw`
sed -i '1a from decimal import Decimal
s/^from .tax/from .money import to_cents\n&/
s/-> float/-> Decimal/
s/net = sum(line.price \* line.count for/net = sum(to_cents(line.price * line.count) for/
s/round(\(.*\), 2)/to_cents(\1)/' shop/cart.py
sed -i '1i from decimal import Decimal\n
s/\(0\.[0-9]*\)/Decimal("\1")/g; s/-> float/-> Decimal/' shop/tax.py
printf '%s\n' 'from decimal import ROUND_HALF_UP, Decimal' '' '' 'def to_cents(amount: Decimal) -> Decimal:' \
	'    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)' >shop/money.py
git add shop; git commit -qm 'Count money in decimals'
printf '\n\ndef test_empty():\n    assert Cart("DE").total() == 0\n' >>tests/test_cart.py
git commit -qam 'Test the empty cart'
echo 'Prices are now decimals, and each line is rounded before the sum. I added a test for the empty cart.'
`;

mainTest("the README's picture", async (t) => {
	for (const [path, text] of Object.entries(before)) t.write(path, text);
	await t.sh("git add -A; git commit -qm 'Add the cart'");
	t.write("../agent", agent);
	t.configure(`[agent script]\ncommand = sh -e ${t.home}/agent\nfirst-turn = {prompt}\nnext-turn = {prompt}`);
	await t.newBox("fix-total", "The cart's total is sometimes a cent off. Fix it.", "--agent", "script");
	const page = await t.open("fix-total/review");
	await page.setViewportSize({ width: 1200, height: 720 });
	await lineNumber(card(page, "shop/cart.py"), "added", 16).click();
	await page.keyboard.type("Invoices round the tax for each line too. Do the same here.");
	await shows(page.getByRole("group", { name: "Comment", exact: true }), "Saved");
	await press(page, "Control+Enter");
	await card(page, "shop/cart.py").locator(".hljs-keyword").first().waitFor();
	await page.mouse.move(0, 0);
	await t.picture(page, "ui");
});
